#include "formats/archive/tar_entry.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "io/errors.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause::tar {
namespace {

using namespace std::string_view_literals;

bool is_among(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

std::optional<std::string> long_text(const Entry& entry, char type) {
  for (const Extension& extension : entry.extensions | std::views::reverse) {
    if (extension.header.type() == type) return std::string(until_nul(extension.data));
  }
  return std::nullopt;
}

std::uint64_t pax_number(const Entry& entry, std::string_view key, std::uint64_t otherwise) {
  const std::optional<std::string> text = entry.pax(key);
  return text ? parse_unsigned(*text).value_or(otherwise) : otherwise;
}

void read_pax_time(std::string_view text, EntryStatus& status) {
  const bool negative = text.starts_with('-');
  const std::vector<std::string_view> parts = split(text.substr(negative ? 1 : 0), '.');
  const auto seconds = static_cast<std::int64_t>(parse_unsigned(parts[0]).value_or(0) & INT64_MAX);
  std::string fraction(parts.size() > 1 ? parts[1] : "");
  fraction.resize(9, '0');
  status.mtime = negative ? -seconds : seconds;
  status.mtime_nanoseconds = parse_unsigned(fraction).value_or(0);
}

std::uint32_t type_bits(char type, const std::string& name) {
  switch (type) {
    case '2': return S_IFLNK;
    case '3': return S_IFCHR;
    case '4': return S_IFBLK;
    case '5': return S_IFDIR;
    case '6': return S_IFIFO;
    default: return name.ends_with('/') ? S_IFDIR : S_IFREG;  // all that version 7 had to mark a directory
  }
}

/// The content that these describe is expanded and compared, and so is the name.
bool is_sparse_record(std::string_view key, std::string_view value) {
  static const Regex record(
      R"(^GNU\.sparse\.(?:name=|major=1$|minor=0$|(?:size|realsize|offset|numbytes|map)=[\d,]+$))");
  return record.found_in(fmt::format("{}={}", key, value));
}

Field pax_field(const std::string& label, const std::string& key, const std::string& value, bool global) {
  Field field{Kind::content, label + key, value};
  const bool is_number = value.size() <= 32 && value.find_first_not_of("-.0123456789") == std::string::npos;
  if (is_number && is_among(key, {"mtime", "atime", "ctime", "LIBARCHIVE.creationtime"})) {
    field.kind = Kind::member_time;
  } else if ((is_number && is_among(key, {"SCHILY.dev", "SCHILY.ino", "SCHILY.nlink"})) ||
             (key == "hdrcharset" && is_among(value, {"BINARY", "ISO-IR 10646 2000 UTF-8"})) ||
             (!global && is_sparse_record(key, value))) {
    field.kind = Kind::serialization;
  } else if (key == "comment") {
    // git archive puts the commit here.
    const bool is_commit =
        global && (value.size() == 40 || value.size() == 64) && std::ranges::all_of(value, is_hex_digit);
    field.kind = is_commit ? Kind::vcs_state : Kind::text;
    field.reading = used_as(Use::comment, key, "extractors skip a pax comment");
  } else if (!global && is_among(key, {"path", "linkpath", "size", "uid", "gid", "uname", "gname"})) {
    field.kind = Kind::echo;
  }
  const bool is_plain_mtime =
      key == "mtime" && value.size() <= 20 && value.find_first_not_of("0123456789.") == std::string::npos;
  field.shown = !global && (field.kind == Kind::echo || is_plain_mtime);
  return field;
}

void add_padding_field(const std::string& label, const std::string& padding, Fields& fields) {
  if (!padding.empty()) fields.push_back({Kind::content, label + "padding", escape_bytes(padding)});
}

/// The header's own values, where an extension overrides them or the type gives them no meaning.
void add_unused_values(const Entry& entry, const EntryStatus& status, Fields& fields) {
  const Header& header = entry.header;
  const auto add_text = [&](Kind kind, const char* name, const std::string& stored, const std::string& used) {
    const bool merely_cut = stored.size() >= at::name.size - 1 && used.starts_with(stored);
    if (stored != used)
      fields.push_back({kind, name, merely_cut ? fmt::format("first {} bytes", stored.size()) : stored});
  };
  const auto add_number = [&](Kind kind, const char* name, Span span, std::uint64_t used) {
    const std::int64_t stored = header.number(span);
    if (stored != static_cast<std::int64_t>(used)) fields.push_back({kind, name, std::to_string(stored)});
  };
  add_text(Kind::serialization, "header name", header.name(), entry.name());
  add_text(Kind::serialization, "header link", header.text(at::link), status.target);
  add_text(Kind::serialization, "header user", header.text(at::user), status.user);
  add_text(Kind::serialization, "header group", header.text(at::group), status.group);
  add_number(Kind::serialization, "header uid", at::uid, status.uid);
  add_number(Kind::serialization, "header gid", at::gid, status.gid);
  add_number(Kind::member_time, "header mtime", at::mtime, status.mtime);
  // Archivers disagree about whether data follows then, which is a way to smuggle members past one of them.
  add_number(Kind::content, "header size", at::size, entry.stored_size());
  add_number(Kind::serialization, "header major", at::device_major, status.device_major);
  add_number(Kind::serialization, "header minor", at::device_minor, status.device_minor);
}

}  // namespace

PaxRecords parse_pax_records(const Bytes& data, std::uint64_t offset) {
  PaxRecords records;
  for (std::string_view rest = data.view(); !rest.empty();) {
    const std::size_t space = rest.find(' ');
    const std::string_view record = rest.substr(0, parse_unsigned(rest.substr(0, space)).value_or(0));
    const std::size_t equals = record.find('=');
    if (equals == std::string_view::npos || !record.ends_with('\n') ||
        !rest.starts_with(std::to_string(record.size()) + " ")) {
      throw BadInput("a pax record is malformed", offset + data.size() - rest.size());
    }
    records.emplace_back(record.substr(space + 1, equals - space - 1),
                         record.substr(equals + 1, record.size() - equals - 2));
    rest.remove_prefix(record.size());
  }
  return records;
}

void add_fields(const Extension& extension, std::optional<std::int64_t> entry_mtime, Fields& fields) {
  const Header& header = extension.header;
  const bool global = header.type() == 'g';
  const bool is_long_text = header.type() == 'L' || header.type() == 'K';
  const std::string label = is_long_text ? (header.type() == 'L' ? "long name " : "long link ")
                            : global     ? "global "
                                         : "pax ";

  std::string keys;
  for (const auto& [key, value] : extension.records) {
    fields.push_back(pax_field(label, key, value, global));
    keys += key + " ";
  }
  fields.push_back({Kind::serialization, label + "keys", keys});
  if (is_long_text) {
    const std::size_t end = until_nul(extension.data).size();
    fields.push_back({Kind::echo, label + "text", extension.data.substr(0, end), true});
    fields.push_back({extension.data.size() > end + 1 ? Kind::content : Kind::serialization, label + "ending",
                      escape_bytes(extension.data.substr(end))});
  }
  add_padding_field(label, extension.padding, fields);

  const std::int64_t mtime = header.number(at::mtime);
  fields.push_back(
      {Kind::member_time, label + "header mtime", mtime == entry_mtime ? "that of the entry" : utc_time(mtime)});
  fields.push_back({Kind::serialization, label + "header name", header.name()});
  // Nothing is extracted with this owner.
  const bool is_blank = header.number(at::uid) == 0 && header.number(at::gid) == 0;
  fields.push_back({is_blank ? Kind::serialization : Kind::builder, label + "header owner",
                    fmt::format("{} ({}) {} ({})", header.text(at::user), header.number(at::uid),
                                header.text(at::group), header.number(at::gid))});
  fields.push_back(
      {Kind::serialization, label + "header",
       fmt::format("type {}, mode {:o}, device {},{}, link {}", header.type(), header.number(at::mode),
                   header.number(at::device_major), header.number(at::device_minor), header.text(at::link))});
  header.add_spelling_fields(label + "header ", fields);
}

std::optional<std::string> Entry::pax(std::string_view key) const {
  for (const Extension& extension : extensions | std::views::reverse) {
    for (const auto& record : extension.records | std::views::reverse) {
      if (record.first == key) return record.second;
    }
  }
  return std::nullopt;
}

std::string Entry::name() const {
  if (extensions.empty()) return header.name();
  return pax("GNU.sparse.name").value_or(pax("path").value_or(long_text(*this, 'L').value_or(header.name())));
}

std::uint64_t Entry::stored_size() const {
  const bool has_no_data = header.type() >= '1' && header.type() <= '6';
  return has_no_data ? 0 : pax_number(*this, "size", header.number(at::size));
}

EntryStatus Entry::status() const {
  EntryStatus status;
  status.mode = (header.number(at::mode) & ALLPERMS) | type_bits(header.type(), stored_size() == 0 ? name() : "");
  status.uid = pax_number(*this, "uid", header.number(at::uid));
  status.gid = pax_number(*this, "gid", header.number(at::gid));
  status.user = pax("uname").value_or(header.text(at::user));
  status.group = pax("gname").value_or(header.text(at::group));
  status.size = header.type() == 'S' ? header.number(at::gnu_real_size) : stored_size();
  status.size = pax_number(*this, "GNU.sparse.realsize", pax_number(*this, "GNU.sparse.size", status.size));
  status.mtime = header.number(at::mtime);
  if (const auto time = pax("mtime")) read_pax_time(*time, status);
  status.is_hard_link = header.type() == '1';
  if (status.is_hard_link || S_ISLNK(status.mode)) {
    status.target = pax("linkpath").value_or(long_text(*this, 'K').value_or(header.text(at::link)));
  }
  if (S_ISCHR(status.mode) || S_ISBLK(status.mode)) {
    status.device_major = header.number(at::device_major);
    status.device_minor = header.number(at::device_minor);
  }
  return status;
}

Fields Entry::fields() const {
  const EntryStatus used = status();
  constexpr std::size_t usual_count = 16;
  Fields all = status_fields(used);
  all.reserve(usual_count);
  const bool known_type = "01234567S\0"sv.find(header.type()) != std::string_view::npos;
  all.push_back({known_type ? Kind::serialization : Kind::content, "type flag", escape_bytes(header.raw(at::type)),
                 header.type() >= '0' && header.type() <= '6'});
  all.push_back(
      {Kind::serialization, "type bits in the mode", fmt::format("{:o}", header.number(at::mode) & ~ALLPERMS)});
  add_unused_values(*this, used, all);
  header.add_spelling_fields("", all);
  if (header.type() == 'S' || !sparse_map.empty()) {
    const std::string in_header(header.type() == 'S' ? header.raw({at::gnu_sparse_map.offset, 109}) : "");
    all.push_back({Kind::serialization, "sparse map", fingerprint(Bytes(in_header + sparse_map))});
  }
  add_padding_field("", padding, all);
  for (const Extension& extension : extensions) add_fields(extension, header.number(at::mtime), all);
  return all;
}

}  // namespace diffcause::tar
