// A cpio archive is a run of entries, each a header, a name and data, up to one named `TRAILER!!!`. The header is
// hexadecimal (newc, crc), octal (odc) or binary. Hard links are entries with the same inode number.
// A Linux initramfs is several archives in a row, of which any may be compressed.

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <utility>

#include "formats/archive/formats.h"
#include "formats/compressed/formats.h"
#include "formats/compressed/readers.h"
#include "formats/entry.h"
#include "io/errors.h"
#include "io/reader.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t largest_header = 110;
constexpr std::size_t longest_name = 64 * kibibyte;
constexpr std::string_view trailer_name = "TRAILER!!!";

struct Header {
  std::string_view dialect;
  std::size_t size = 0;
  std::size_t alignment = 1;
  EntryStatus status;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  bool inode_counts_up = false;  ///< then it changes whenever an entry comes or goes before it
  std::uint64_t name_size = 0;
  std::uint64_t check = 0;
};

/// Nothing, unless `bytes` start with a whole header.
std::optional<Header> parse_header(const Bytes& bytes) {
  const bool is_hex = bytes.starts_with("070701") || bytes.starts_with("070702");
  const bool is_octal = bytes.starts_with("070707");
  const bool is_big = bytes.starts_with("\x71\xc7");
  if (!is_hex && !is_octal && !is_big && !bytes.starts_with("\xc7\x71")) return std::nullopt;
  Header header = is_hex     ? Header{bytes.starts_with("070701") ? "newc" : "crc", largest_header, 4}
                  : is_octal ? Header{"odc", 76, 1}
                             : Header{is_big ? "binary, big-endian" : "binary, little-endian", 26, 2};
  if (bytes.size() < header.size) return std::nullopt;

  Reader reader(bytes, is_big ? std::endian::big : std::endian::little);
  bool all_numbers = true;
  const auto number = [&](bool wide = false) -> std::uint64_t {
    if (!is_hex && !is_octal) {
      const std::uint64_t first = reader.u16();
      return wide ? first << 16U | reader.u16() : first;
    }
    const auto value = is_hex ? parse_unsigned(reader.text(8), 16) : parse_unsigned(reader.text(wide ? 11 : 6), 8);
    all_numbers = all_numbers && value;
    return value.value_or(0);
  };
  EntryStatus& status = header.status;
  reader.skip(is_hex || is_octal ? 6 : 2);
  if (!is_hex) header.device = number();
  header.inode = number();
  status.mode = number();
  status.uid = number();
  status.gid = number();
  status.links = number();
  if (is_hex) {
    status.mtime = static_cast<std::int64_t>(number());
    status.size = number();
    header.device = number() << 32U;
    header.device |= number();
    status.device_major = number();
    status.device_minor = number();
    header.name_size = number();
    header.check = number();
  } else {
    const std::uint64_t device = number();
    status.device_major = device >> 8U;
    status.device_minor = device & 0xffU;
    status.mtime = static_cast<std::int64_t>(number(true));
    header.name_size = number();
    status.size = number(true);
  }
  if (!all_numbers || header.name_size == 0 || header.name_size > longest_name) return std::nullopt;
  return header;
}

bool recognises(const File& file) {
  const std::optional<Header> header = parse_header(file.bytes);
  if (!header) return false;
  const std::string_view name = file.bytes.clamp(header->size, header->name_size).view();
  return name.ends_with('\0') && !until_nul(name).empty() &&
         (until_nul(name) == trailer_name || mode_string(header->status.mode).front() != '?');
}

std::uint32_t byte_sum(const Bytes& data) {
  std::uint32_t sum = 0;
  for (const unsigned char byte : data.unsigned_view()) sum += byte;
  return sum;
}

/// How the header is spelled, and the numbers that tell only of the file system that it came from.
Fields spelling_fields(const Header& header, std::string_view stored) {
  const std::string_view digits = header.size == largest_header ? stored.substr(0, header.size) : "";
  const bool lower = digits.find_first_of("abcdef") != std::string_view::npos;
  const bool upper = digits.find_first_of("ABCDEF") != std::string_view::npos;
  Fields fields = {{Kind::serialization, "format", std::string(header.dialect)},
                   {Kind::serialization, "inode", header.inode_counts_up ? "the next" : std::to_string(header.inode)},
                   {Kind::serialization, "file system", fmt::format("{:#x}", header.device)}};
  if (lower) fields.push_back({Kind::serialization, "digits", upper ? std::string(digits) : "lower case"});
  if (!S_ISCHR(header.status.mode) && !S_ISBLK(header.status.mode)) {
    fields.push_back({Kind::serialization, "unused device number",
                      fmt::format("{}, {}", header.status.device_major, header.status.device_minor)});
  }
  return fields;
}

class ArchiveReader {
 public:
  ArchiveReader(const File& file, StreamReader& input, Description& out)
      : input_(input), workspace_(file.workspace), out_(out) {
    const bool is_in_rpm = !file.ancestors.empty() && file.ancestors.back().format == rpm_format.id;
    needs_newc_ = is_in_rpm || is_named_as_initramfs(file.name);
    // Neither the kernel nor a plain `cpio -i` makes folders. rpm goes by its header.
    out.unpacking.needs_folders_first = !is_in_rpm;
    out.views.push_back(listing_view("file list", listing_));
  }

  std::optional<Member> next() {
    if (std::exchange(ended_, true)) return std::nullopt;
    std::optional<Header> header = parse_header(input_.peek(largest_header));
    const std::size_t size = header ? align_up(header->size + header->name_size, header->alignment) : 0;
    if (!header || input_.peek(size).size() < size) {
      out_.damage.emplace_back(BadInput("a header is damaged or missing", input_.position()).what());
      out_.leftovers.push_back({input_.position(), input_.take_rest()});
      return std::nullopt;
    }
    // A copy, so that a member that waits for its partner does not hold on to the chunk that it came from.
    const Bytes stored(std::string(input_.take(size).view()));
    const std::string name(until_nul(stored.view().substr(header->size, header->name_size)));
    if (name == trailer_name) return read_end(*header, stored);
    ended_ = false;
    return read_member(*header, stored, name);
  }

 private:
  Member read_member(Header header, const Bytes& stored, const std::string& name) {
    EntryStatus& status = header.status;
    needs_newc_ = needs_newc_ || name == "init" || name == "./init";
    header.inode_counts_up = std::exchange(next_inode_, header.inode + 1) == header.inode;
    const Bytes data = input_.take(status.size);
    const Bytes padding = input_.take(align_up(status.size, header.alignment) - status.size);
    if (data.size() < status.size) out_.damage.push_back(fmt::format("{} is cut short", name));
    const bool holds_target = S_ISLNK(status.mode) && data.size() <= longest_name;
    if (holds_target) status.target = data.view();
    Member member = entry_member(name, status);
    listing_->append(member.listing).push_back('\n');

    Fields further;
    if (member.type == Member::Type::file) {
      member.bytes = data;
    } else if (!holds_target && !data.empty()) {
      further.push_back({Kind::content, "data", fingerprint(data)});
    }
    if (status.links > 1 && !S_ISDIR(status.mode)) {
      const auto [first, is_new] = first_names_.try_emplace({header.device, header.inode}, name);
      if (member.type == Member::Type::file) {
        member.link_target = first->second;
      } else if (!is_new) {
        further.push_back({Kind::content, "hard link to", first->second});
      }
    }
    const bool has_sum = header.dialect == "crc" && S_ISREG(status.mode);
    if (header.check != (has_sum ? byte_sum(data) : 0))
      further.push_back({has_sum ? Kind::content : Kind::serialization, "wrong sum", std::to_string(header.check)});
    const Bytes after_name = stored.from(header.size + name.size());
    if (header.name_size != name.size() + 1)
      further.push_back({Kind::serialization, "room for the name", std::to_string(header.name_size)});
    if (!after_name.all_zero()) further.push_back({Kind::content, "after the name", escape_bytes(after_name.view())});
    if (!padding.all_zero()) further.push_back({Kind::serialization, "padding", escape_bytes(padding.view())});

    member.header = {stored};
    for (const Field& field : further) member.header.emplace_back(field.name + field.value);
    member.fields = [header, stored, further] {
      Fields fields = status_fields(header.status);
      for (const Fields& more : {spelling_fields(header, stored.view()), further})
        fields.insert(fields.end(), more.begin(), more.end());
      return fields;
    };
    return member;
  }

  /// Yields the rest of an initramfs, if there is one.
  std::optional<Member> read_end(const Header& header, const Bytes& trailer) {
    const bool is_plain = trailer.from(header.size + trailer_name.size()).all_zero() && header.status.size == 0;
    Fields fields = {{is_plain ? Kind::serialization : Kind::content, "header", escape_bytes(trailer.view())}};
    if (header.size != largest_header) {
      fields.push_back({.kind = Kind::serialization,
                        .name = "format",
                        .value = "older than newc",
                        .objection = needs_newc_ ? certain("the kernel and rpm read only the newc format")
                                                 : doubt("if it is an initramfs, the kernel reads only newc")});
    }
    out_.views.push_back({.title = "trailer", .fields = [fields] { return fields; }});

    const std::uint64_t start = input_.position();
    const Bytes all = input_.take_rest();
    const std::size_t zeros = std::min(all.view().find_first_not_of('\0'), all.size());
    Field length{Kind::serialization, "zero bytes", std::to_string(zeros)};
    if (zeros < all.size() && (start + zeros) % 4 != 0)
      length.objection = certain("the kernel demands that the next archive starts at a multiple of 4");
    out_.views.push_back({.title = "end of archive",
                          .fields = [length] { return Fields{length}; },
                          .only_alone = zeros == 0 || start + zeros == align_up(start, 512)});

    const File rest{.bytes = all.from(zeros).as_file(), .workspace = workspace_};
    const auto takes_rest = [&rest](const Format* format) { return format->recognises(rest); };
    if (recognises(rest) || std::ranges::any_of(compressed_formats(), takes_rest))
      return Member{.name = "next archive", .bytes = rest.bytes};
    out_.leftovers.push_back({start + zeros, rest.bytes});
    return std::nullopt;
  }

  StreamReader& input_;
  Workspace& workspace_;
  Description& out_;
  std::shared_ptr<std::string> listing_ = std::make_shared<std::string>();
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> first_names_;  ///< by device and inode
  std::uint64_t next_inode_ = 0;
  bool needs_newc_ = false;
  bool ended_ = false;
};

std::uint64_t size_of_next_entry(StreamReader& input) {
  const std::optional<Header> header = parse_header(input.peek(largest_header));
  return header ? align_up(header->size + header->name_size, header->alignment) + header->status.size : 0;
}

void describe(const File& file, StreamReader& input, Description& out) {
  out.read_on = [&input] { return input.gather([&input] { return size_of_next_entry(input); }); };
  out.next_member = [reader = ArchiveReader(file, input, out)]() mutable { return reader.next(); };
}

}  // namespace

const Format cpio_format = {.id = "cpio",
                            .name = "cpio archives",
                            .shape = Format::Shape::archive,
                            .recognises = recognises,
                            .describe_stream = describe,
                            .is_guess = [](const File& file) { return !file.bytes.starts_with("0707"); }};

}  // namespace diffcause
