#include "model/census.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>

namespace diffcause {
namespace {

using Weight = Objection::Weight;

/// macOS numbers its people from here, and Linux from 1000; build daemons take the numbers just below that.
constexpr std::uint64_t first_person = 500;

std::string_view from_top(std::string_view path) {
  while (path.starts_with('/') || path.starts_with("./") || path == ".") path.remove_prefix(1);
  return path;
}

bool is_root(const Account& account) { return account.id ? *account.id == 0 : account.name == "root"; }

bool is_service(const Account& account) {
  return !is_root(account) && (account.id ? *account.id < first_person : !account.name.empty());
}

/// cron, sudo, logrotate and OpenSSH skip a file of theirs that its group may write.
bool is_checked_by_its_reader(std::string_view path) {
  constexpr std::array starts = {"etc/cron", "etc/sudoers", "etc/logrotate.", "etc/ssh/", ".ssh/"};
  return std::ranges::any_of(starts, [path](const char* start) { return path.starts_with(start); }) ||
         path.find("/.ssh/") != std::string_view::npos;
}

/// What no umask explains, whatever happens to other members.
Objection against_mode(unsigned left, unsigned right) {
  const unsigned either = left | right;
  const unsigned changed = left ^ right;
  if ((either & (S_ISUID | S_ISGID | S_ISVTX)) != 0) return certain("it has a setuid, setgid or sticky bit");
  if (S_ISCHR(left) || S_ISBLK(left)) return certain("it is a device");
  if ((either & S_IWOTH) != 0) return certain("everyone may write to it");
  if ((changed & ~(S_IRWXG | S_IRWXO)) != 0) return certain("a umask does not change what the owner may do");
  if ((left & ~right) != 0 && (right & ~left) != 0) return certain("it gains one permission and loses another");
  const bool exceeds_owner = ((changed << 3U | changed << 6U) & S_IRWXU & ~either) != 0;
  if (exceeds_owner || ((changed & S_IWGRP) != 0 && (either & S_IRGRP) == 0))
    return certain("no umask makes such a mode");
  return {};
}

Objection against_owner(const Access& left, const Access& right) {
  const unsigned either = left.mode | right.mode;
  if (S_ISCHR(left.mode) || S_ISBLK(left.mode) || S_ISCHR(right.mode) || S_ISBLK(right.mode))
    return certain("it is a device");
  if (((either & S_ISUID) != 0 && left.user != right.user) || ((either & S_ISGID) != 0 && left.group != right.group))
    return certain("its setuid or setgid bit grants the rights of another account");
  return {};
}

}  // namespace

void judge_alone(Change& change, std::string_view path, const Sides<Access>& access) {
  const auto& [left, right] = access;
  if (change.kind == Kind::owner) change.objection = graver(change.objection, against_owner(left, right));
  if (change.kind != Kind::mode) return;
  if ((left.mode & S_IFMT) != (right.mode & S_IFMT)) {
    change.kind = Kind::content;
  } else if (S_ISLNK(left.mode)) {
    // The mode of a link is never consulted.
    change.kind = Kind::umask;
  } else if (left.mode == right.mode) {
    change.objection = certain("its header states two modes");
  } else {
    change.objection = graver(change.objection, against_mode(left.mode, right.mode));
    if (is_checked_by_its_reader(from_top(path)))
      change.objection = graver(change.objection, doubt("the program that reads it checks its mode"));
  }
}

void Census::Owners::count(const Account& left, const Account& right, bool is_exclusive, bool is_top) {
  if (left != right) {
    moves.emplace(left, right);
    ++changed;
    exclusive += is_exclusive ? 1 : 0;
  } else if (!is_top) {
    stayed.insert(left);
  }
}

void Census::count(std::string_view path, const Access& left, const Access& right) {
  path = from_top(path);
  // The top folder is often made by whatever packs the rest, so it may stay as it is.
  const bool is_top = path.empty();
  const unsigned mode = left.mode | right.mode;
  if (against_owner(left, right).weight == Weight::none) {
    const unsigned for_others = left.mode & right.mode & S_IRWXO;
    users_.count(left.user, right.user, (for_others & S_IROTH) == 0, is_top);
    groups_.count(left.group, right.group, ((mode & S_IRWXG) >> 3U & ~for_others) != 0, is_top);
  }

  if (S_ISLNK(left.mode) || S_ISLNK(right.mode) || against_mode(left.mode, right.mode).weight != Weight::none) return;
  if (left.mode != right.mode) {
    ++modes_.changed;
    modes_.changed_folders += S_ISDIR(mode) ? 1 : 0;
    modes_.changed_documents += path.starts_with("usr/share/doc/") ? 1 : 0;
    modes_.only_on.left |= left.mode & ~right.mode;
    modes_.only_on.right |= right.mode & ~left.mode;
  } else if (!is_top && (mode & S_IRGRP) != 0) {
    ++modes_.stayed_public;
    if ((mode & S_IWUSR) != 0) ++((mode & S_IWGRP) != 0 ? modes_.stayed_shared : modes_.stayed_closed);
  }
}

Objection Census::against_umask() const {
  const Modes& modes = modes_;
  if (modes.only_on.left != 0 && modes.only_on.right != 0)
    return certain("some members gain permissions and others lose them");
  if ((modes.only_on.left | modes.only_on.right) != S_IWGRP) {
    const bool is_whole_tree =
        modes.stayed_public == 0 && modes.changed_folders > 0 && modes.changed_folders < modes.changed;
    return is_whole_tree ? doubt("a umask would do this, but it changes who may read or run the members")
                         : certain("it changes who may read or run it");
  }
  if (modes.changed > 1 && modes.stayed_closed == 0 && modes.stayed_shared < modes.changed) return {};
  if (modes.changed > 1) return doubt("a umask would have changed the other members too");
  if (modes.changed_documents > 0) return doubt("no other member changes its mode, but this one is documentation");
  return modes.stayed_closed + modes.stayed_shared > 0 ? certain("no other member changes its mode")
                                                       : doubt("there is no other member to show a umask");
}

Objection Census::against_builder(const Owners& owners) const {
  if (owners.changed == 0) return {};
  if (owners.moves.size() > 1) return certain("more than one owner changes");
  const auto& [left, right] = *owners.moves.begin();
  if (owners.stayed.contains(left) || owners.stayed.contains(right))
    return certain("other members have one of these owners on both sides");
  // One side may store the name beside the number.
  if (is_root(left) && is_root(right)) return {};
  if (keeps_owners_ && (is_root(left) || is_root(right)))
    return certain("it is installed with this owner, and only one side's is root");

  const bool has_service = is_service(left) || is_service(right);
  if (!owners.stayed.empty()) {
    if (owners.changed == 1) return certain("no other member changes its owner");
    return has_service || owners.exclusive > 0 ? certain("only some members are handed to another account")
                                               : doubt("another builder would own the other members too");
  }
  // Builders often share a group such as `users` or `staff`, which matters only as far as a mode favours it.
  const bool is_group = &owners == &groups_;
  const bool follows_user = is_group && users_.changed == owners.changed;
  if (!follows_user && owners.exclusive > 0 && (has_service || owners.exclusive == owners.changed))
    return certain("what is closed to others is handed to another account");
  if (has_service && (keeps_owners_ || !is_group || owners.exclusive > 0))
    return doubt("one of the owners is an account of the system");
  return owners.changed > 1 ? Objection() : doubt("there is no other member to show another builder");
}

void Census::judge(Change& change) const {
  if (change.kind != Kind::mode && change.kind != Kind::owner) return;
  const bool is_mode = change.kind == Kind::mode;
  // A change that the census has not seen is in a member without an Access.
  if (change.objection.weight == Weight::certain || (is_mode ? modes_.changed : users_.changed + groups_.changed) == 0)
    return;
  const Objection against =
      is_mode ? against_umask() : Objection(graver(against_builder(users_), against_builder(groups_)));
  change.objection = graver(change.objection, against);
  if (change.objection.weight != Weight::certain) change.kind = is_mode ? Kind::umask : Kind::builder;
}

}  // namespace diffcause
