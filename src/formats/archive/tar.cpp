// A tar archive is a run of entries, each a header and data padded to 512 bytes, and then blocks of zeros.
// It has no index, so it is read forward and never held whole. Extractors ignore what follows the zeros; we do not.

#include <fmt/format.h>

#include <algorithm>

#include "formats/archive/formats.h"
#include "formats/archive/tar_entry.h"
#include "formats/archive/tar_sparse.h"
#include "formats/compressed/formats.h"
#include "io/errors.h"
#include "io/reader.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause::tar {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t largest_extension = 16 * mebibyte;
constexpr std::size_t record_size = 20 * block_size;

constexpr std::string_view apk_checksum_key = "APK-TOOLS.checksum.SHA1";

/// Alpine's packers note the digest of each file, and of the target of each link.
Kind check_apk_checksum(const Entry& entry, const Member& member) {
  const auto is_checksum = [](const auto& record) { return record.first == apk_checksum_key; };
  std::ptrdiff_t count = 0;
  for (const Extension& extension : entry.extensions) count += std::ranges::count_if(extension.records, is_checksum);
  if (count == 0) return Kind::checksum;
  const Bytes covered = member.type == Member::Type::symlink ? Bytes(member.link_target) : member.bytes;
  return count == 1 && entry.pax(apk_checksum_key) == hex_digest(DigestAlgorithm::sha1, covered) ? Kind::checksum
                                                                                                 : Kind::content;
}

Fields with_apk_checksum(Fields fields, Kind kind) {
  for (Field& field : fields) {
    if (!field.name.starts_with("pax ") || std::string_view(field.name).substr(4) != apk_checksum_key) continue;
    field.kind = kind;
    if (kind == Kind::content) field.name += ", wrong";
  }
  return fields;
}

/// The name of a signature says which key made it, and how.
void pair_as_signature(Member& member) {
  static const Regex name(R"(\A\.SIGN\.\w{1,16}\.[\w@.+-]{1,128}\z)");
  if (member.type != Member::Type::file || !name.found_in(member.name)) return;
  member.key = "/signature";
  member.fields = [stored = std::move(member.fields), own = member.name] {
    Fields fields = stored();
    fields.push_back({Kind::signature, "name", own, true});
    return fields;
  };
}

class ArchiveReader {
 public:
  ArchiveReader(StreamReader& input, Workspace& workspace, Description& out, bool is_for_dpkg, bool is_layer)
      : input_(input), workspace_(workspace), out_(out), is_for_dpkg_(is_for_dpkg), is_layer_(is_layer) {
    out.views.push_back(listing_view("file list", listing_));
    out.views.push_back({.title = "pax global headers", .fields = [globals = globals_] { return *globals; }});
    if (is_for_dpkg)
      out.views.push_back({.title = "types of entries", .fields = [refused = refused_] { return *refused; }});
  }

  std::optional<Member> next() {
    consumed_.clear();
    std::uint64_t start = input_.position();
    try {
      std::vector<Extension> extensions;
      while (std::optional<Header> header = read_header(extensions.empty())) {
        if (is_for_dpkg_) note_if_refused(header->type());
        if ("xXLKg"sv.find(header->type()) == std::string_view::npos)
          return read_member({std::move(extensions), *header});
        Extension extension = read_extension(*header);
        if (header->type() == 'g' && extensions.empty()) {
          add_fields(extension, std::nullopt, *globals_);
          consumed_.clear();
          start = input_.position();
        } else {
          extensions.push_back(std::move(extension));
        }
      }
      read_end();
    } catch (const BadInput& error) {
      out_.damage.emplace_back(error.what());
      out_.leftovers.push_back({start, Bytes(consumed_)});
      out_.leftovers.push_back({input_.position(), input_.take_rest()});
    }
    return std::nullopt;
  }

 private:
  /// dpkg has a reader of its own, which knows the long names of GNU tar and no other extension.
  void note_if_refused(char type) {
    if (!refused_->empty() || "0123456LK\0"sv.find(type) != std::string_view::npos) return;
    refused_->push_back({.kind = Kind::serialization,
                         .name = "not all known to dpkg",
                         .value = "pax headers, sparse files or the like",
                         .objection = certain("dpkg refuses such an entry")});
  }

  /// Takes bytes that belong to the headers of the entry at hand.
  Bytes take(std::size_t count) {
    Bytes bytes = input_.take(count);
    consumed_ += bytes.view();
    if (bytes.size() < count) throw BadInput("the archive is cut short", input_.position());
    return bytes;
  }

  std::optional<Header> read_header(bool may_end) {
    if (may_end && input_.peek(block_size).all_zero()) return std::nullopt;
    const Bytes block = take(block_size);
    if (!Header::is_valid(block.view()))
      throw BadInput("a header has a wrong checksum", input_.position() - block_size);
    return Header(block.view());
  }

  Extension read_extension(const Header& header) {
    const auto size = static_cast<std::uint64_t>(header.number(at::size));
    const std::uint64_t offset = input_.position();
    if (size > largest_extension || consumed_.size() > largest_extension) {
      throw BadInput("the headers of an entry are over the limit of 16 MiB", offset);
    }
    const Bytes data = take(size);
    const Bytes padding = take(align_up(size, block_size) - size);
    const bool has_records = header.type() != 'L' && header.type() != 'K';
    return {header, std::string(data.view()), std::string(trim_end(padding.view(), "\0"sv)),
            has_records ? parse_pax_records(data, offset) : PaxRecords()};
  }

  Member read_member(Entry entry) {
    if (entry.header.type() == 'S') read_sparse_blocks(input_, entry);
    const EntryStatus status = entry.status();
    Member member = entry_member(entry.name(), status);
    listing_->append(member.listing).push_back('\n');

    const std::uint64_t size = entry.stored_size();
    const std::uint64_t padding_size = align_up(size, block_size) - size;
    const Bytes data = input_.take(size);
    const Bytes padding = input_.take(padding_size);
    entry.padding = trim_end(padding.view(), "\0"sv);
    if (member.type == Member::Type::file) member.bytes = data;
    try {
      // umoci can end a layer with the last byte of its last file, which Go's reader accepts.
      const bool lacks_padding = padding.size() < padding_size && !(is_layer_ && padding.empty());
      if (data.size() < size || lacks_padding) throw BadInput("it is cut short", input_.position());
      if (member.type == Member::Type::file) member.bytes = expand_sparse(entry, data, status.size, workspace_);
    } catch (const BadInput& error) {
      out_.damage.push_back(fmt::format("{}: {}", member.name, error.what()));
    }
    // A copy, so that a member that waits for its partner does not hold on to the chunk that it came from.
    member.header = {Bytes(consumed_ + entry.sparse_map + entry.padding)};
    const Kind checksum = check_apk_checksum(entry, member);
    if (checksum == Kind::content) member.header.emplace_back("wrong checksum");
    member.fields = [entry = std::make_shared<const Entry>(std::move(entry)), checksum] {
      return with_apk_checksum(entry->fields(), checksum);
    };
    return member;
  }

  void read_end() {
    const std::uint64_t start = input_.position();
    const Bytes rest = input_.take_rest();
    std::size_t zeros = 0;
    for_each_window(rest, [&zeros](const Bytes& window) {
      const std::size_t count = window.all_zero() ? window.size() : window.view().find_first_not_of('\0');
      zeros += count;
      return count == window.size();
    });
    out_.leftovers.push_back({start + zeros, rest.from(zeros)});

    // Two blocks, or as many more as fill a record, depend only on the length of the archive.
    const bool usual = zeros == 2 * block_size || start + zeros == align_up(start + 2 * block_size, record_size);
    const Field length{Kind::serialization, "zero bytes", std::to_string(zeros)};
    out_.views.push_back(
        {.title = "end of archive", .fields = [length] { return Fields{length}; }, .only_alone = usual});
  }

  StreamReader& input_;
  Workspace& workspace_;
  Description& out_;
  bool is_for_dpkg_;
  bool is_layer_;
  std::shared_ptr<Fields> refused_ = std::make_shared<Fields>();
  std::shared_ptr<std::string> listing_ = std::make_shared<std::string>();
  std::shared_ptr<Fields> globals_ = std::make_shared<Fields>();
  std::string consumed_;
};

/// The headers and data of the next entry, if that is a plain file; else 0. This is only a forecast, so nothing is
/// checked.
std::uint64_t size_of_next_file(StreamReader& input) {
  constexpr std::size_t longest_headers = 64 * kibibyte;
  for (std::size_t end = block_size; end < longest_headers; end += block_size) {
    const Bytes block = input.peek(end).clamp(end - block_size, block_size);
    if (block.size() < block_size) break;
    const std::uint64_t size =
        std::max<std::int64_t>(parse_number(block.view().substr(at::size.offset, at::size.size)), 0);
    const char type = block.view()[at::type.offset];
    if (type == '0' || type == '\0') return end + size;
    if ("xXLK"sv.find(type) == std::string_view::npos) break;
    end += align_up(std::min<std::uint64_t>(size, longest_headers), block_size);
    // A pax record overrides the size in the header.
    if (input.peek(end).view().find(" size=") != std::string_view::npos) break;
  }
  return 0;
}

bool recognises(const File& file) { return Header::is_valid(file.bytes.view().substr(0, block_size)); }

/// Version 7 has no signature, only a short checksum.
bool is_guess(const File& file) { return !file.bytes.has_at(at::magic.offset, "ustar"); }

/// The format of the file that has this one as a member, whether compressed or not.
std::string_view container_of(const File& file) {
  auto ancestor = file.ancestors.rbegin();
  const auto is_its_wrapper = [&ancestor](const Format* format) { return format->id == ancestor->format; };
  if (ancestor != file.ancestors.rend() && std::ranges::any_of(compressed_formats(), is_its_wrapper)) ++ancestor;
  return ancestor != file.ancestors.rend() ? ancestor->format : "";
}

void describe(const File& file, StreamReader& input, Description& out) {
  const std::string_view container = container_of(file);
  // dpkg hands control.tar to tar.
  const bool is_for_dpkg = container == "deb" && file.name.starts_with("data.tar");
  const bool is_for_apk = container == "alpine" && file.name == "data.tar";
  out.unpacking = {.needs_folders_first = is_for_dpkg, .keeps_owners = is_for_dpkg || is_for_apk || container == "oci"};
  out.read_on = [&input] { return input.gather([&input] { return size_of_next_file(input); }); };
  out.next_member = [reader = ArchiveReader(input, file.workspace, out, is_for_dpkg, container == "oci"),
                     holds_signatures = container == "alpine" && file.name == "signature.tar",
                     is_for_conda = container == "zip" && file.name.starts_with("pkg-")]() mutable {
    std::optional<Member> member = reader.next();
    if (!member) return member;
    if (holds_signatures) pair_as_signature(*member);
    // conda and Python's installers list the digests of all their files, however large.
    is_for_conda = is_for_conda || member->name.ends_with("info/paths.json");
    if (is_for_conda || member->name.find("-packages/") != std::string::npos)
      member->digests.of_itself = {DigestAlgorithm::length, DigestAlgorithm::sha256};
    return member;
  };
}

}  // namespace
}  // namespace diffcause::tar

const diffcause::Format diffcause::tar_format = {.id = "tar",
                                                 .name = "tape archives (.tar)",
                                                 .shape = Format::Shape::archive,
                                                 .recognises = tar::recognises,
                                                 .describe_stream = tar::describe,
                                                 .is_guess = tar::is_guess};
