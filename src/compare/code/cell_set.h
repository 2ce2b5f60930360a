#pragma once

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

#include "formats/code/effects.h"

namespace diffcause {

/// A sorted set that allocates nothing while it is small. One is copied for each instruction that a string passes.
class CellSet {
 public:
  [[nodiscard]] auto begin() const { return cells_.begin(); }
  [[nodiscard]] auto end() const { return cells_.end(); }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  [[nodiscard]] bool empty() const { return cells_.empty(); }
  [[nodiscard]] bool contains(Cell cell) const { return std::ranges::binary_search(cells_, cell); }

  void insert(Cell cell) {
    auto* const place = std::ranges::lower_bound(cells_, cell);
    if (place == cells_.end() || *place != cell) cells_.insert(place, cell);
  }
  template <typename Predicate>
  void erase_if(Predicate predicate) {
    cells_.erase(std::ranges::remove_if(cells_, predicate).begin(), cells_.end());
  }
  void erase(Cell cell) {
    erase_if([cell](Cell other) { return other == cell; });
  }

  friend bool operator<(const CellSet& a, const CellSet& b) { return a.cells_ < b.cells_; }

 private:
  llvm::SmallVector<Cell, 4> cells_;
};

}  // namespace diffcause
