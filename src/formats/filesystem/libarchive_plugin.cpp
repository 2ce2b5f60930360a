// libarchive does not say which bytes it has read, so the listing is marked as partial.

#include "formats/filesystem/libarchive_plugin.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>

#include "formats/filesystem/image.h"
#include "io/errors.h"
#include "io/plugin.h"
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

template <int (*Support)(archive*)>
void add_members(const File& file, Description& out) {
  out.next_member = [reader = LibraryReader(file, Support, out)]() mutable { return reader.next(); };
}

}  // namespace
}  // namespace diffcause

DIFFCAUSE_PLUGIN diffcause::LibarchivePlugin diffcause_plugin = {
    .seven_zip = diffcause::add_members<archive_read_support_format_7zip>,
    .xar = diffcause::add_members<archive_read_support_format_xar>};
