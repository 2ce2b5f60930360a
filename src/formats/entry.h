#pragma once

// What archives say about their entries, in the form of stat(2), and the `file list` that shows it.

#include <cstdint>
#include <memory>
#include <string>

#include "formats/member.h"

namespace diffcause {

struct EntryStatus {
  std::uint32_t mode = 0;  ///< with the type bits
  std::uint64_t links = 0;
  std::uint64_t uid = 0;
  std::uint64_t gid = 0;
  std::string user;
  std::string group;
  std::uint64_t size = 0;
  std::int64_t mtime = 0;
  std::uint32_t mtime_nanoseconds = 0;
  std::uint64_t device_major = 0;
  std::uint64_t device_minor = 0;
  std::string target;  ///< of a symbolic or hard link
  bool is_hard_link = false;
};

/// `-rwxr-xr-x` and the like.
std::string mode_string(std::uint32_t mode);

/// A member with its name, type and line of the listing; also its content, unless it is a regular file.
Member entry_member(std::string name, const EntryStatus& status);

/// All that the listing says of an entry, and the nanoseconds that it leaves out.
Fields status_fields(const EntryStatus& status);

/// For a member that its consumer reads where it is, so that its mode and owner only tell of the builder.
void mark_never_unpacked(Member& member);

/// A listing whose lines are added while the members are read.
View listing_view(std::string title, std::shared_ptr<const std::string> lines);
/// The `file list` of members that are all known.
View file_list_view(const std::vector<Member>& members);

}  // namespace diffcause
