#pragma once

// Did modes and owners change because someone else built the package, or because someone changed them?
//
// A builder's umask or account reaches every member that it can, and always in the same way. So no change can be judged
// alone: all pairs of members are counted first, the unchanged ones too. Nothing here depends on which side is left.

#include <cstddef>
#include <set>
#include <string_view>
#include <utility>

#include "model/access.h"
#include "model/change.h"

namespace diffcause {

/// Notes on a change of Kind::mode or Kind::owner what this one member shows, such as a setuid bit.
void judge_alone(Change& change, std::string_view path, const Sides<Access>& access);

class Census {
 public:
  /// `keeps_owners` if the members are installed with their stated owners, whoever does it.
  explicit Census(bool keeps_owners = false) : keeps_owners_(keeps_owners) {}

  void count(std::string_view path, const Access& left, const Access& right);

  /// Once all are counted, turns Kind::mode into Kind::umask and Kind::owner into Kind::builder, or says why not.
  void judge(Change& change) const;

 private:
  struct Modes {
    std::size_t changed = 0;
    std::size_t changed_folders = 0;
    std::size_t changed_documents = 0;
    Sides<unsigned> only_on{};      ///< the bits that some member has on this side alone
    std::size_t stayed_closed = 0;  ///< unchanged, although a looser umask would have let the group write
    std::size_t stayed_shared = 0;  ///< unchanged, and the group may write
    std::size_t stayed_public = 0;  ///< unchanged, and others than the owner may read
  };

  /// Of either users or groups.
  struct Owners {
    std::set<std::pair<Account, Account>> moves;
    std::set<Account> stayed;
    std::size_t changed = 0;
    std::size_t exclusive = 0;  ///< of the changed, those that give this owner what they deny to others

    void count(const Account& left, const Account& right, bool is_exclusive, bool is_top);
  };

  [[nodiscard]] Objection against_umask() const;
  [[nodiscard]] Objection against_builder(const Owners& owners) const;

  bool keeps_owners_;
  Modes modes_;
  Owners users_;
  Owners groups_;
};

}  // namespace diffcause
