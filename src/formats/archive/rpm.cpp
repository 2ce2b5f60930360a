// An RPM package is an obsolete lead, a signature, a header and a compressed cpio archive. The signature holds digests
// of what follows it. The header repeats what the archive says of each file, and is what rpm goes by.

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "formats/archive/formats.h"
#include "formats/archive/rpm_header.h"
#include "formats/compressed/formats.h"
#include "formats/entry.h"
#include "io/decompress.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause::rpm {
namespace {

constexpr std::size_t lead_size = 96;
/// Of a folder or a class, which many files can refer to.
constexpr std::size_t longest_shared_text = 512;

namespace tag {
constexpr std::uint32_t build_time = 1006;
constexpr std::uint32_t size = 1009;
constexpr std::uint32_t file_sizes = 1028;
constexpr std::uint32_t file_modes = 1030;
constexpr std::uint32_t file_mtimes = 1034;
constexpr std::uint32_t link_targets = 1036;
constexpr std::uint32_t file_users = 1039;
constexpr std::uint32_t file_groups = 1040;
constexpr std::uint32_t require_flags = 1048;
constexpr std::uint32_t require_names = 1049;
constexpr std::uint32_t require_versions = 1050;
constexpr std::uint32_t cookie = 1094;
constexpr std::uint32_t inodes = 1096;
constexpr std::uint32_t folder_indexes = 1116;
constexpr std::uint32_t base_names = 1117;
constexpr std::uint32_t folders = 1118;
constexpr std::uint32_t payload_compressor = 1125;
constexpr std::uint32_t class_indexes = 1141;
constexpr std::uint32_t class_names = 1142;
constexpr std::uint32_t file_digest_algorithm = 5011;
constexpr std::uint32_t payload_digest = 5092;
constexpr std::uint32_t payload_digest_algorithm = 5093;
}  // namespace tag

namespace signature {
constexpr std::uint32_t sha1 = 269;
constexpr std::uint32_t long_size = 270;
constexpr std::uint32_t sha256 = 273;
constexpr std::uint32_t size = 1000;
constexpr std::uint32_t md5 = 1004;
constexpr std::uint32_t reserved_space = 1008;
}  // namespace signature

struct Package {
  Bytes lead;
  Header signature;
  Header header;
  Bytes signed_part;  ///< the header and the payload
  Bytes payload;
};

std::string_view text_at(const std::vector<std::string>& values, std::size_t index) {
  return index < values.size() ? std::string_view(values[index]) : std::string_view();
}

std::uint64_t number_at(const std::vector<std::string>& values, std::size_t index) {
  return parse_unsigned(text_at(values, index)).value_or(0);
}

/// The numbers are OpenPGP's.
DigestAlgorithm algorithm_of(const Header& header, std::uint32_t number) {
  switch (number_at(header.values(number), 0)) {
    case 2: return DigestAlgorithm::sha1;
    case 8: return DigestAlgorithm::sha256;
    case 9: return DigestAlgorithm::sha384;
    case 10: return DigestAlgorithm::sha512;
    default: return DigestAlgorithm::md5;
  }
}

struct PackedFile {
  std::string path;
  std::uint32_t mode = 0;
  std::size_t target_size = 0;
};

std::vector<PackedFile> packed_files(const Header& header) {
  const auto& names = header.values(tag::base_names);
  const auto& folders = header.values(tag::folders);
  const auto& indexes = header.values(tag::folder_indexes);
  const auto& modes = header.values(tag::file_modes);
  const auto& targets = header.values(tag::link_targets);
  std::vector<PackedFile> files;
  for (std::size_t i = 0; i < std::min(names.size(), indexes.size()); ++i) {
    files.push_back({std::string(text_at(folders, number_at(indexes, i)).substr(0, longest_shared_text)) + names[i],
                     static_cast<std::uint32_t>(number_at(modes, i)), text_at(targets, i).size()});
  }
  return files;
}

/// Hard links count once, and folders not at all.
std::uint64_t installed_size(const Header& header) {
  const auto& sizes = header.values(tag::file_sizes);
  const auto& modes = header.values(tag::file_modes);
  const auto& inodes = header.values(tag::inodes);
  std::set<std::uint64_t> seen;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!S_ISDIR(number_at(modes, i)) && seen.insert(number_at(inodes, i)).second) total += number_at(sizes, i);
  }
  return total;
}

std::string time_text(std::string_view seconds) {
  return fmt::format("{} ({})", seconds, utc_time(static_cast<std::uint32_t>(parse_unsigned(seconds).value_or(0))));
}

Field file_field(const TagMeaning& meaning, const Tag& entry, const PackedFile& file, std::string value) {
  Kind kind = meaning.kind;
  const std::optional<std::uint64_t> number = parse_unsigned(value);
  if (kind == Kind::text && entry.type <= Tag::int64 && number) kind = Kind::content;
  if (kind == Kind::digest && S_ISDIR(file.mode)) kind = Kind::serialization;
  if (kind == Kind::digest && S_ISLNK(file.mode) && number == file.target_size) kind = Kind::size;
  if (kind == Kind::mode && number) value = fmt::format("{:o}", *number);
  if (entry.number == tag::file_mtimes && number) value = time_text(value);
  return {.kind = kind,
          .name = meaning.name,
          .value = std::move(value),
          .reading = kind == Kind::text ? tag_reading(meaning.name) : Reading()};
}

/// What the header says of a file is a member without content, so that a file that comes or goes is only that.
/// Numbers that shift when one does are put as what they stand for.
std::vector<Member> file_members(const Header& header) {
  const std::vector<PackedFile> files = packed_files(header);
  const auto& classes = header.values(tag::class_names);
  const auto& users = header.values(tag::file_users);
  const auto& groups = header.values(tag::file_groups);
  std::vector<Fields> fields(files.size());
  std::map<std::uint64_t, std::size_t> first_with_inode;
  for (const Tag& entry : header.tags) {
    const TagMeaning meaning = header_tag(entry.number);
    const bool is_in_path = entry.number == tag::base_names || entry.number == tag::folder_indexes;
    if (!meaning.per_file || entry.values.size() != files.size() || is_in_path) continue;
    for (std::size_t i = 0; i < files.size(); ++i) {
      std::string value = entry.values[i];
      if (entry.number == tag::inodes) {
        const std::size_t first = first_with_inode.try_emplace(number_at(entry.values, i), i).first->second;
        if (first != i)
          fields[i].push_back({Kind::content, "hard link to", files[first].path.substr(0, longest_shared_text)});
        if (number_at(entry.values, i) == first + 1) value = "its own";
      }
      if (entry.number == tag::class_indexes && number_at(entry.values, i) < classes.size())
        value = classes[number_at(entry.values, i)].substr(0, longest_shared_text);
      if (!value.empty()) fields[i].push_back(file_field(meaning, entry, files[i], std::move(value)));
    }
  }
  std::vector<Member> members;
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::string all;
    for (const Field& field : fields[i]) all.append(field.name).append(field.value).push_back('\0');
    members.push_back(
        {.name = files[i].path,
         .type = Member::Type::directory,
         .key = "/" + files[i].path,
         .header = {Bytes(std::move(all))},
         .fields = [own = std::move(fields[i])] { return own; },
         .access = Access{
             files[i].mode, {.name = std::string(text_at(users, i))}, {.name = std::string(text_at(groups, i))}}});
  }
  return members;
}

bool is_compressed_with(std::string_view compressor, const Bytes& payload) {
  // zlib passes plain data through, and liblzma takes both of its formats.
  if (compressor == "gzip") return starts_frame(Codec::gzip, payload) || payload.starts_with("0707");
  if (compressor == "xz" || compressor == "lzma")
    return starts_frame(Codec::xz, payload) || payload.starts_with("\x5d");
  return compressor == "zstd" ? starts_frame(Codec::zstd, payload)
                              : compressor == "bzip2" && starts_frame(Codec::bzip2, payload);
}

class HeaderFields {
 public:
  explicit HeaderFields(const Package& package)
      : package_(package),
        required_(package.header.values(tag::require_names)),
        file_count_(packed_files(package.header).size()) {}

  Fields read() && {
    const Bytes& lead = package_.lead;
    add(Kind::text, "lead, name", escape_bytes(trim_end(lead.slice(10, 66).view(), {"\0", 1})),
        used_as(Use::record, "", "rpm ignores the name in the lead"));
    add(Kind::content, "lead, version, type and architecture", to_hex(lead.slice(4, 6).view()));
    add(Kind::content, "lead, system and type of signature", to_hex(lead.slice(76, 4).view()));
    for (const Bytes& reserved : {lead.from(80), package_.signature.reserved, package_.header.reserved}) {
      if (!reserved.all_zero()) add(Kind::content, "reserved", to_hex(reserved.view()));
    }
    for (const Tag& entry : package_.signature.tags) add_signature_tag(entry);
    for (const Tag& entry : package_.header.tags) add_header_tag(entry);
    return std::move(fields_);
  }

 private:
  void add(Kind kind, std::string name, std::string value, Reading reading = {}) {
    fields_.push_back({kind, std::move(name), std::move(value), false, std::move(reading)});
  }

  /// A script becomes a field for each line, so that its diff can be read.
  void add_values(const TagMeaning& meaning, const Tag& entry) {
    const Kind kind = meaning.kind == Kind::text && entry.type <= Tag::int64 ? Kind::content : meaning.kind;
    if (entry.values.empty()) add(Kind::content, meaning.name + ", values", "none");
    const Reading reading = tag_reading(meaning.name);
    for (const std::string& value : entry.values) {
      bool first = true;
      for (const std::string_view line : split(value, '\n'))
        add(kind, std::exchange(first, false) ? meaning.name : meaning.name + ", continued", std::string(line),
            reading);
    }
  }

  /// Only the first tag of a number is recomputed, or repeating it would multiply the work.
  void add_checked(const TagMeaning& meaning, const Tag& entry, DigestAlgorithm algorithm, const Bytes& covered) {
    if (entry.values.size() == 1 && checked_.insert(meaning.name).second &&
        entry.values.front() == hex_digest(algorithm, covered)) {
      add(algorithm == DigestAlgorithm::length ? Kind::size : Kind::checksum, meaning.name, entry.values.front());
    } else {
      add_values({meaning.name + ", wrong", Kind::content}, entry);
    }
  }

  void add_signature_tag(const Tag& entry) {
    const TagMeaning meaning = signature_tag(entry.number);
    const Bytes& header = package_.header.bytes;
    switch (entry.number) {
      case signature::sha1: add_checked(meaning, entry, DigestAlgorithm::sha1, header); break;
      case signature::sha256: add_checked(meaning, entry, DigestAlgorithm::sha256, header); break;
      case signature::md5: add_checked(meaning, entry, DigestAlgorithm::md5, package_.signed_part); break;
      case signature::size:
      case signature::long_size: add_checked(meaning, entry, DigestAlgorithm::length, package_.signed_part); break;
      case signature::reserved_space:
        add(entry.stored.all_zero() ? Kind::size : Kind::content, meaning.name,
            entry.stored.all_zero() ? fmt::format("{} zero bytes", entry.stored.size()) : fingerprint(entry.stored));
        break;
      default: add_values(meaning, entry);
    }
  }

  void add_header_tag(const Tag& entry) {
    const TagMeaning meaning = header_tag(entry.number);
    const std::string_view only = entry.values.size() == 1 ? text_at(entry.values, 0) : "";
    const std::size_t space = only.rfind(' ');
    if (meaning.per_file) {
      if (entry.values.size() != file_count_) add_values({meaning.name, Kind::content}, entry);
    } else if (entry.number == tag::folders || entry.number == tag::class_names) {
      add_unused(meaning, entry);
    } else if (entry.number >= tag::require_flags && entry.number <= tag::require_versions) {
      add_requirements(meaning, entry);
    } else if (entry.number == tag::payload_digest) {
      add_checked(meaning, entry, algorithm_of(package_.header, tag::payload_digest_algorithm), package_.payload);
    } else if (entry.number == tag::size && checked_.insert(meaning.name).second) {
      add_values({meaning.name, only == std::to_string(installed_size(package_.header)) ? Kind::size : Kind::content},
                 entry);
    } else if (entry.number == tag::build_time && parse_unsigned(only)) {
      add(meaning.kind, meaning.name, time_text(only));
    } else if (entry.number == tag::build_time) {
      add_values({meaning.name, Kind::content}, entry);
    } else if (entry.number == tag::payload_compressor) {
      add_values(meaning, entry);
      if (!is_compressed_with(only, package_.payload))
        fields_.back().objection = certain("rpm goes by this tag, and the payload is not compressed as it says");
    } else if (entry.number == tag::cookie && space != std::string_view::npos &&
               parse_unsigned(only.substr(space + 1))) {
      add(Kind::build_host, "COOKIE, host", std::string(only.substr(0, space)));
      add(Kind::build_time, "COOKIE, time", std::string(only.substr(space + 1)));
    } else {
      add_values(meaning, entry);
    }
  }

  /// The files show the folders and classes that they use.
  void add_unused(const TagMeaning& meaning, const Tag& entry) {
    const auto& indexes =
        package_.header.values(entry.number == tag::folders ? tag::folder_indexes : tag::class_indexes);
    std::set<std::uint64_t> used;
    if (indexes.size() == file_count_ && checked_.insert(meaning.name).second) {
      for (std::size_t i = 0; i < file_count_; ++i) used.insert(number_at(indexes, i));
    }
    for (std::size_t i = 0; i < entry.values.size(); ++i) {
      if (!used.contains(i) || entry.values[i].size() > longest_shared_text)
        add(Kind::text, meaning.name, entry.values[i], tag_reading(meaning.name));
    }
  }

  /// A package requires of rpm itself that it can decompress the payload.
  void add_requirements(const TagMeaning& meaning, Tag entry) {
    const std::vector<std::string> values = std::exchange(entry.values, {});
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (static const Regex codec(R"(^rpmlib\(PayloadIs(Bzip2|Lzma|Xz|Zstd)\)$)");
          codec.found_in(text_at(required_, i))) {
        add(Kind::compression, meaning.name + " for the payload", values[i]);
      } else {
        entry.values.push_back(values[i]);
      }
    }
    add_values(meaning, entry);
  }

  const Package& package_;
  const std::vector<std::string>& required_;
  std::size_t file_count_;
  std::set<std::string> checked_;
  Fields fields_;
};

void describe_payload(const Package& package, Workspace& workspace, Description& out) {
  const File payload{
      .name = "content", .bytes = package.payload, .workspace = workspace, .ancestors = {{rpm_format.id}}};
  for (const Format* format : compressed_formats()) {
    if (out.members.empty() && format->shape == Format::Shape::wrapper && format->recognises(payload))
      format->describe(payload, out);
  }
  if (out.members.empty()) out.members.push_back({.bytes = payload.bytes});
  Member& content = out.members.front();
  content.name = payload.name;
  content.type = Member::Type::file;
  content.digests = {
      .of_itself = {DigestAlgorithm::length, algorithm_of(package.header, tag::payload_digest_algorithm)},
      .of_members = {DigestAlgorithm::length, algorithm_of(package.header, tag::file_digest_algorithm)}};
}

void describe(const File& file, Description& out) {
  Reader reader(file.bytes, std::endian::big);
  const auto package = std::make_shared<Package>();
  package->lead = reader.bytes(lead_size);
  package->signature = read_header(reader);
  package->signed_part = file.bytes.from(align_up(reader.position(), 8));
  package->header = read_header(reader.seek(align_up(reader.position(), 8)));
  package->payload = file.bytes.from(reader.position());

  // The padding between values is left to `other bytes`.
  std::vector<Bytes> covers = {package->lead};
  for (const Header* header : {&package->signature, &package->header}) {
    covers.push_back(header->index);
    for (const Tag& entry : header->tags) covers.push_back(entry.stored);
  }
  out.views.push_back(
      {.title = "header", .covers = std::move(covers), .depends_on = {package->payload}, .fields = [package] {
         return HeaderFields(*package).read();
       }});
  out.unpacking.keeps_owners = true;
  describe_payload(*package, file.workspace, out);
  std::ranges::move(file_members(package->header), std::back_inserter(out.members));
}

}  // namespace
}  // namespace diffcause::rpm

const diffcause::Format diffcause::rpm_format = {
    .id = "rpm",
    .name = "RPM archives",
    .recognises = [](const File& file) { return file.bytes.starts_with("\xed\xab\xee\xdb"); },
    .describe = rpm::describe};
