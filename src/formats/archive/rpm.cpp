// An RPM package is an obsolete lead, a signature, a header and a compressed cpio archive. The signature holds digests
// of what follows it. The header repeats what the archive says of each file, and is what rpm goes by.
// Version 6 has the same layout, with other tags and a stripped archive.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "formats/archive/formats.h"
#include "formats/archive/rpm_package.h"
#include "formats/data/common.h"
#include "formats/data/formats.h"
#include "io/decompress.h"
#include "io/regex.h"
#include "io/sha3.h"
#include "io/text.h"

namespace diffcause::rpm {
namespace {

constexpr std::size_t lead_size = 96;
namespace signature {
constexpr std::uint32_t region = 62;
constexpr std::uint32_t sha1 = 269;
constexpr std::uint32_t long_size = 270;
constexpr std::uint32_t sha256 = 273;
constexpr std::uint32_t openpgp = 278;
constexpr std::uint32_t sha3_256 = 279;
constexpr std::uint32_t reserved = 999;
constexpr std::uint32_t size = 1000;
constexpr std::uint32_t md5 = 1004;
constexpr std::uint32_t reserved_space = 1008;
}  // namespace signature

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
  HeaderFields(const Package& package, Workspace& workspace)
      : package_(package),
        workspace_(workspace),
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
    const auto& compressors = package_.header.values(tag::payload_compressor);
    if (!is_compressed_with(compressors.empty() ? "gzip" : compressors.front(), package_.payload)) {
      add(Kind::compression, "payload", "not compressed as PAYLOADCOMPRESSOR says");
      fields_.back().objection = certain("rpm goes by this tag, and the payload is not compressed as it says");
    }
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
  void add_checked(const TagMeaning& meaning, const Tag& entry, Kind kind,
                   const std::function<std::string()>& compute) {
    if (entry.values.size() == 1 && checked_.insert(meaning.name).second && entry.values.front() == compute()) {
      add(kind, meaning.name, entry.values.front());
    } else {
      add_values({meaning.name + ", wrong", Kind::content}, entry);
    }
  }

  void add_checked(const TagMeaning& meaning, const Tag& entry, DigestAlgorithm algorithm, const Bytes& covered) {
    add_checked(meaning, entry, algorithm == DigestAlgorithm::length ? Kind::size : Kind::checksum,
                [&] { return hex_digest(algorithm, covered); });
  }

  /// Each value is a signature in base64. Anything else is content.
  void add_openpgp(const TagMeaning& meaning, const Tag& entry) {
    if (entry.values.empty()) add_values(meaning, entry);
    for (const std::string& value : entry.values) {
      const File packets{.bytes = decode_base64(value).value_or(Bytes()), .workspace = workspace_};
      if (value.find_first_of("\r\n") != std::string::npos || !detached_signature_format.recognises(packets)) {
        add(Kind::content, meaning.name + ", unreadable", value);
        continue;
      }
      Description signature;
      detached_signature_format.describe(packets, signature);
      for (const Field& field : signature.views.front().fields())
        add(field.kind, meaning.name + ", " + field.name, field.value);
    }
  }

  /// The first tag of a header spans the index of all of them, and rpm refuses a package in which that is amiss.
  void add_region(const TagMeaning& meaning, const Tag& entry, const Header& header) {
    constexpr std::uint32_t entry_size = 16;
    const auto distance = static_cast<std::uint32_t>(0 - entry_size * header.tags.size());
    const std::string sound =
        fmt::format("{:08x}{:08x}{:08x}{:08x}", entry.number, std::uint32_t{Tag::binary}, distance, entry_size);
    add_values({meaning.name, entry.values == std::vector{sound} ? Kind::size : Kind::content}, entry);
  }

  void add_signature_tag(const Tag& entry) {
    const TagMeaning meaning = signature_tag(entry.number);
    if (is_payload_digest(meaning)) return;
    const Bytes& header = package_.header.bytes;
    switch (entry.number) {
      case signature::region: add_region(meaning, entry, package_.signature); break;
      case signature::sha1: add_checked(meaning, entry, DigestAlgorithm::sha1, header); break;
      case signature::sha256: add_checked(meaning, entry, DigestAlgorithm::sha256, header); break;
      case signature::sha3_256:
        add_checked(meaning, entry, Kind::checksum, [&header] { return sha3_256(*stream_of(header)); });
        break;
      case signature::openpgp: add_openpgp(meaning, entry); break;
      case signature::md5: add_checked(meaning, entry, DigestAlgorithm::md5, package_.signed_part); break;
      case signature::size:
      case signature::long_size: add_checked(meaning, entry, DigestAlgorithm::length, package_.signed_part); break;
      case signature::reserved:
      case signature::reserved_space:
        add(entry.stored.all_zero() ? Kind::size : Kind::content, meaning.name,
            entry.stored.all_zero() ? fmt::format("{} zero bytes", entry.stored.size()) : fingerprint(entry.stored));
        break;
      default: add_values(meaning, entry);
    }
  }

  void add_header_tag(const Tag& entry) {
    const TagMeaning meaning = header_tag(entry.number);
    if (is_payload_digest(meaning)) return;
    const std::string_view only = entry.values.size() == 1 ? text_at(entry.values, 0) : "";
    const std::size_t space = only.rfind(' ');
    if (meaning.per_file) {
      if (entry.values.size() != file_count_) add_values({meaning.name, Kind::content}, entry);
    } else if (entry.number == tag::region) {
      add_region(meaning, entry, package_.header);
    } else if (const std::optional<std::uint32_t> indexes = indexes_into(entry.number)) {
      add_unused(meaning, entry, package_.header.values(*indexes));
    } else if (entry.number >= tag::require_flags && entry.number <= tag::require_versions) {
      add_requirements(meaning, entry);
    } else if ((entry.number == tag::size || entry.number == tag::long_size) && checked_.insert(meaning.name).second) {
      add_values({meaning.name, only == std::to_string(installed_size(package_.header)) ? Kind::size : Kind::content},
                 entry);
    } else if (entry.number == tag::build_time && parse_unsigned(only)) {
      add(meaning.kind, meaning.name, time_text(only));
    } else if (entry.number == tag::build_time) {
      add_values({meaning.name, Kind::content}, entry);
    } else if (entry.number == tag::cookie && space != std::string_view::npos &&
               parse_unsigned(only.substr(space + 1))) {
      add(Kind::build_host, "COOKIE, host", std::string(only.substr(0, space)));
      add(Kind::build_time, "COOKIE, time", std::string(only.substr(space + 1)));
    } else {
      add_values(meaning, entry);
    }
  }

  /// The files show the folders, classes and types that they use.
  void add_unused(const TagMeaning& meaning, const Tag& entry, const std::vector<std::string>& indexes) {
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
  Workspace& workspace_;
  const std::vector<std::string>& required_;
  std::size_t file_count_;
  std::set<std::string> checked_;
  Fields fields_;
};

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
      {.title = "header",
       .covers = std::move(covers),
       .depends_on = {package->payload},
       .fields = [package, &workspace = file.workspace] { return HeaderFields(*package, workspace).read(); }});
  out.unpacking.keeps_owners = true;
  describe_payload(package, file.workspace, out);
  std::ranges::move(file_members(package->header), std::back_inserter(out.members));
}

}  // namespace
}  // namespace diffcause::rpm

const diffcause::Format diffcause::rpm_format = {
    .id = "rpm",
    .name = "RPM archives",
    .recognises = [](const File& file) { return file.bytes.starts_with("\xed\xab\xee\xdb"); },
    .describe = rpm::describe};
