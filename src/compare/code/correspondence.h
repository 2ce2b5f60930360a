#pragma once

// Which address on the right is the same place as an address on the left. Everything that only moved is folded on the
// strength of this, so an address is never simply ignored: it corresponds, or it is a change.

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "compare/code/binary.h"
#include "compare/code/string_tails.h"
#include "compare/scope.h"
#include "diff/edit.h"

namespace diffcause {

/// An address on the left and one on the right.
using AddressPair = std::pair<std::uint64_t, std::uint64_t>;

/// Bytes that stand at `left` on one side and at `right` on the other.
struct Run {
  std::uint64_t left = 0;
  std::uint64_t right = 0;
  std::uint64_t size = 0;
};

/// Adds the runs between the `edits` of two ranges that start at `start`. The first byte of an edit corresponds too,
/// and all of an edit that keeps its length.
void add_runs(const std::vector<Edit>& edits, Sides<std::uint64_t> start, std::uint64_t left_size,
              std::vector<Run>& runs);

class Correspondence {
 public:
  Correspondence(const Binary& left_side, const Binary& right_side);

  const Binary& left;
  const Binary& right;

  /// The sections, paired by name. A missing partner is null.
  [[nodiscard]] const std::vector<Sides<const LoadedSection*>>& sections() const { return sections_; }

  /// Those in `replaced` correspond besides.
  void set_runs(std::vector<Run> runs, std::set<AddressPair> replaced);
  /// Lets equal strings in this left section stand for each other, as they do once a linker has merged them anew.
  void allow_merged_strings(const LoadedSection& section) { merged_.insert(&section); }
  /// Notes a function or piece of data that is reported as changed.
  void mark_changed(bool on_left, std::uint64_t address, std::uint64_t size);

  /// By their left address.
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  [[nodiscard]] bool anything_moved() const;
  [[nodiscard]] bool is_changed(bool on_left, std::uint64_t address) const;
  [[nodiscard]] std::optional<std::uint64_t> map(std::uint64_t address) const;
  /// Whether either address is the tail of a string.
  [[nodiscard]] bool has_tail(std::uint64_t a, std::uint64_t b) const;

  [[nodiscard]] bool same(std::uint64_t a, std::uint64_t b) const;
  [[nodiscard]] bool same(const Fixup& a, const Fixup& b) const;
  [[nodiscard]] bool same(const Reference& a, const Reference& b) const;

 private:
  [[nodiscard]] bool same_object(std::uint64_t a, std::uint64_t b) const;
  [[nodiscard]] bool same_place(std::uint64_t a, std::uint64_t b) const;
  [[nodiscard]] bool same_tail(std::uint64_t a, std::uint64_t b) const;
  [[nodiscard]] bool same_end(std::uint64_t a, std::uint64_t b) const;

  std::vector<Sides<const LoadedSection*>> sections_;
  Sides<std::unique_ptr<const StringTails>> tails_;
  std::vector<Run> runs_;
  AddressIndex run_index_;
  std::set<AddressPair> replaced_;
  std::set<const LoadedSection*> merged_;
  Sides<std::map<std::uint64_t, std::uint64_t>> changed_;  ///< from start to end
};

/// Calls `visit` with each function that is shaped like its partner, and each reference of the two that has a target.
template <typename Visit>
void for_each_reference(const Binary& left, Visit visit) {
  for (const Function& function : left.functions) {
    if (!function.is_shaped_like_partner || function.references.size() != function.partner->references.size()) continue;
    for (std::size_t i = 0; i < function.references.size(); ++i) {
      const Sides<Reference> pair{function.references[i], function.partner->references[i]};
      if (pair.left.target && pair.right.target) visit(function, pair.left, pair.right);
    }
  }
}

}  // namespace diffcause
