// 7z and xar archives, whose members libarchive reads. It does not say which bytes it has read, so the listing is
// marked as partial.

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <clocale>

#include "formats/filesystem/formats.h"
#include "formats/filesystem/image.h"
#include "io/decompress.h"
#include "io/errors.h"
#include "io/reader.h"
#include "io/text.h"
#include "io/workspace.h"

namespace diffcause {
namespace {

/// libarchive converts names to the locale of its thread, and drops those that it cannot.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  ~Utf8Locale() { uselocale(previous_); }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

 private:
  locale_t previous_ = nullptr;
};

std::string or_empty(const char* text) { return text == nullptr ? "" : text; }

EntryStatus status_of(archive_entry* entry) {
  const bool is_hard_link = archive_entry_hardlink(entry) != nullptr;
  return {.mode = archive_entry_mode(entry),
          .links = archive_entry_nlink(entry),
          .uid = static_cast<std::uint64_t>(archive_entry_uid(entry)),
          .gid = static_cast<std::uint64_t>(archive_entry_gid(entry)),
          .user = or_empty(archive_entry_uname(entry)),
          .group = or_empty(archive_entry_gname(entry)),
          .size = static_cast<std::uint64_t>(archive_entry_size(entry)),
          .mtime = archive_entry_mtime(entry),
          .mtime_nanoseconds = static_cast<std::uint32_t>(archive_entry_mtime_nsec(entry)),
          .device_major = archive_entry_rdevmajor(entry),
          .device_minor = archive_entry_rdevminor(entry),
          .target = or_empty(is_hard_link ? archive_entry_hardlink(entry) : archive_entry_symlink(entry)),
          .is_hard_link = is_hard_link};
}

class LibraryReader {
 public:
  LibraryReader(const File& file, int (*support)(archive*), Description& out)
      : bytes_(file.bytes), workspace_(file.workspace), out_(out), archive_(archive_read_new(), archive_read_free) {
    const Utf8Locale locale;
    support(archive_.get());
    if (archive_read_open_memory(archive_.get(), bytes_.view().data(), bytes_.size()) != ARCHIVE_OK)
      throw BadInput(problem());
    out.views.push_back(listing_view("file list", listing_));
    out.views.back().partial = true;
  }

  std::optional<Member> next() {
    const Utf8Locale locale;
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(archive_.get(), &entry);
    if (result < ARCHIVE_OK) out_.damage.push_back(problem());
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN) return std::nullopt;
    const EntryStatus status = status_of(entry);
    Member member = image::make_member(or_empty(archive_entry_pathname(entry)), status,
                                       {{Kind::member_time, "atime", utc_time(archive_entry_atime(entry))},
                                        {Kind::member_time, "ctime", utc_time(archive_entry_ctime(entry))}});
    if (member.type == Member::Type::file) member.bytes = read_content(member.name, status.size);
    listing_->append(member.listing).push_back('\n');
    return member;
  }

 private:
  [[nodiscard]] std::string problem() const {
    const std::string message = or_empty(archive_error_string(archive_.get()));
    return message.empty() ? "the archive is damaged" : message;
  }

  Bytes read_content(const std::string& name, std::uint64_t size) {
    Collector content(workspace_);
    while (content.size() < size) {
      workspace_.deadline().check();
      std::string chunk(std::min<std::uint64_t>(size - content.size(), mebibyte), '\0');
      const la_ssize_t count = archive_read_data(archive_.get(), chunk.data(), chunk.size());
      if (count <= 0) {
        out_.damage.push_back(name + ": " + problem());
        break;
      }
      chunk.resize(static_cast<std::size_t>(count));
      content.append(Bytes(std::move(chunk)));
    }
    return content.finish();
  }

  Bytes bytes_;
  Workspace& workspace_;
  Description& out_;
  std::shared_ptr<archive> archive_;
  std::shared_ptr<std::string> listing_ = std::make_shared<std::string>();
};

void add_members(const File& file, int (*support)(archive*), Description& out) {
  out.next_member = [reader = LibraryReader(file, support, out)]() mutable { return reader.next(); };
}

/// The table of contents is XML with an element on each line.
Fields contents_fields(const Bytes& xml) {
  constexpr auto kinds = std::to_array<std::pair<std::string_view, Kind>>({{"creation-time", Kind::build_time},
                                                                           {"mtime", Kind::member_time},
                                                                           {"atime", Kind::member_time},
                                                                           {"ctime", Kind::member_time},
                                                                           {"inode", Kind::serialization},
                                                                           {"deviceno", Kind::serialization},
                                                                           {"offset", Kind::offset},
                                                                           {"length", Kind::size},
                                                                           {"size", Kind::size},
                                                                           {"archived-checksum", Kind::echo},
                                                                           {"extracted-checksum", Kind::echo},
                                                                           {"uid", Kind::echo},
                                                                           {"gid", Kind::echo},
                                                                           {"user", Kind::echo},
                                                                           {"group", Kind::echo},
                                                                           {"mode", Kind::echo}});
  Fields fields;
  for (const std::string_view whole_line : split_lines(xml.view())) {
    const std::string_view line = trim(whole_line);
    const std::string_view tag = trim(line.substr(0, line.find_first_of(" >")), "<");
    const auto known = std::ranges::find(kinds, tag, &std::pair<std::string_view, Kind>::first);
    const bool is_typed = known != kinds.end() && std::ranges::count(line, '<') == 2;
    fields.push_back({is_typed ? known->second : Kind::text, std::string(tag), std::string(line), true});
  }
  return fields;
}

void describe_xar(const File& file, Description& out) {
  Reader header(file.bytes, std::endian::big);
  const std::uint64_t header_size = header.seek(4).u16();
  const std::uint64_t stored_size = header.seek(8).u64();
  const std::uint64_t size = header.u64();
  const Bytes xml = decompress_all(Codec::zlib, file.bytes.slice(header_size, stored_size), file.workspace,
                                   std::min<std::uint64_t>(size, 256 * mebibyte));
  out.views.push_back(
      image::fields_view("XAR Header", {{Kind::content, "header size", std::to_string(header_size)},
                                        {Kind::size, "table of contents, stored", std::to_string(stored_size)},
                                        {Kind::size, "table of contents", std::to_string(size)},
                                        {Kind::content, "checksum algorithm", std::to_string(header.u32())}}));
  out.views.push_back({.title = "XAR Table of Contents",
                       .depends_on = {xml},
                       .text = [xml] { return std::string(xml.view()); },
                       .fields = [xml] { return contents_fields(xml); }});
  add_members(file, archive_read_support_format_xar, out);
}

}  // namespace

const Format seven_zip_format = {
    .id = "7z",
    .name = "7-Zip archives",
    .shape = Format::Shape::archive,
    .recognises = [](const File& file) { return file.bytes.starts_with("7z\xbc\xaf\x27\x1c"); },
    .describe = [](const File& file, Description& out) { add_members(file, archive_read_support_format_7zip, out); }};

const Format xar_format = {
    .id = "xar",
    .name = "eXtensible ARchive files",
    .shape = Format::Shape::archive,
    .recognises = [](const File& file) { return file.bytes.starts_with("xar!") && file.bytes.has_at(6, {"\0\1", 2}); },
    .describe = describe_xar};

}  // namespace diffcause
