#include "formats/filesystem/attributes.h"

#include <acl/libacl.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/limits.h>
#include <sys/acl.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>

#include "io/file.h"
#include "io/text.h"

namespace diffcause {
namespace {

namespace fs = std::filesystem;

constexpr const char* capability_attribute = "security.capability";

std::string acl_lines(const fs::path& path, acl_type_t type, const char* prefix) {
  const std::unique_ptr<std::remove_pointer_t<acl_t>, decltype(&acl_free)> acl(acl_get_file(path.c_str(), type),
                                                                               acl_free);
  const std::unique_ptr<char, decltype(&acl_free)> text(
      acl ? acl_to_any_text(acl.get(), prefix, '\n', TEXT_SOME_EFFECTIVE) : nullptr, acl_free);
  return text && *text != '\0' ? std::string(text.get()) + "\n" : "";
}

/// The letters that lsattr has for the flags that a build can set.
std::string flag_letters(const fs::path& path) {
  constexpr auto letters = std::to_array<std::pair<int, char>>({{FS_SECRM_FL, 's'},
                                                                {FS_UNRM_FL, 'u'},
                                                                {FS_SYNC_FL, 'S'},
                                                                {FS_DIRSYNC_FL, 'D'},
                                                                {FS_IMMUTABLE_FL, 'i'},
                                                                {FS_APPEND_FL, 'a'},
                                                                {FS_NODUMP_FL, 'd'},
                                                                {FS_NOATIME_FL, 'A'},
                                                                {FS_COMPR_FL, 'c'},
                                                                {FS_ENCRYPT_FL, 'E'},
                                                                {FS_JOURNAL_DATA_FL, 'j'},
                                                                {FS_NOTAIL_FL, 't'},
                                                                {FS_TOPDIR_FL, 'T'},
                                                                {FS_NOCOW_FL, 'C'},
                                                                {FS_CASEFOLD_FL, 'F'},
                                                                {FS_PROJINHERIT_FL, 'P'},
                                                                {FS_VERITY_FL, 'V'}});
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), path);
  int flags = 0;
  if (ioctl(file.number(), FS_IOC_GETFLAGS, &flags) != 0) flags = 0;
  std::string text;
  for (const auto& [flag, letter] : letters) text += (flags & flag) != 0 ? letter : '-';
  return text + "\n";
}

Fields extended_attributes(const fs::path& path) {
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(path.c_str(), names.data(), names.size()), 0));
  Fields fields;
  for (const std::string_view name : split(names, '\0')) {
    if (name.empty() || name.starts_with("system.posix_acl_")) continue;
    std::string value(XATTR_SIZE_MAX, '\0');
    value.resize(std::max<ssize_t>(getxattr(path.c_str(), std::string(name).c_str(), value.data(), value.size()), 0));
    fields.push_back({Kind::content, std::string(name), escape_bytes(value)});
  }
  std::ranges::sort(fields, {}, &Field::name);
  return fields;
}

/// The bits are those of capabilities(7).
Fields capabilities(const fs::path& path) {
  constexpr std::string_view names =
      "chown dac_override dac_read_search fowner fsetid kill setgid setuid setpcap linux_immutable net_bind_service "
      "net_broadcast net_admin net_raw ipc_lock ipc_owner sys_module sys_rawio sys_chroot sys_ptrace sys_pacct "
      "sys_admin sys_boot sys_nice sys_resource sys_time sys_tty_config mknod lease audit_write audit_control setfcap "
      "mac_override mac_admin syslog wake_alarm block_suspend audit_read perfmon bpf checkpoint_restore";
  std::string stored(XATTR_CAPS_SZ, '\0');
  stored.resize(std::max<ssize_t>(getxattr(path.c_str(), capability_attribute, stored.data(), stored.size()), 0));
  if (stored.empty()) return {};
  std::string permitted;
  unsigned bit = 0;
  for (const std::string_view name : split(names, ' ')) {
    // After a word of flags, words of permitted and of inheritable bits take turns.
    const std::size_t at = 4 + bit / 32 * 8 + bit % 32 / 8;
    if (at < stored.size() && (static_cast<unsigned char>(stored[at]) >> bit % 8 & 1U) != 0)
      permitted.append("cap_").append(name).push_back(' ');
    ++bit;
  }
  return {{Kind::content, "capabilities", permitted + "(" + to_hex(stored) + ")"}};
}

View acl_view(const fs::path& path) {
  const auto text = [path] {
    return acl_lines(path, ACL_TYPE_ACCESS, nullptr) + acl_lines(path, ACL_TYPE_DEFAULT, "default:") + "\n";
  };
  // A list of three entries says no more than the mode does.
  const Kind kind = acl_extended_file(path.c_str()) == 1 ? Kind::content : Kind::echo;
  return {.title = "getfacl -p -c {}", .kind = kind, .text = text};
}

}  // namespace

bool has_privileges(const fs::path& path) {
  // Most files have no attribute at all, which one call tells.
  if (llistxattr(path.c_str(), nullptr, 0) <= 0) return false;
  return lgetxattr(path.c_str(), capability_attribute, nullptr, 0) > 0 || acl_extended_file_nofollow(path.c_str()) == 1;
}

std::vector<View> privilege_views(const fs::path& path) {
  return {acl_view(path), {.title = "file capabilities", .fields = [path] { return capabilities(path); }}};
}

std::vector<View> attribute_views(const fs::path& path) {
  return {acl_view(path),
          {.title = "lsattr", .kind = Kind::content, .text = [path] { return flag_letters(path); }},
          {.title = "extended file attributes", .fields = [path] { return extended_attributes(path); }}};
}

}  // namespace diffcause
