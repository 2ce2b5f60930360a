#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compare/code/function.h"

namespace diffcause {

/// The instructions of a scanned function, by their index. This takes several times the room of the function, so it
/// is made only for those that are being worked on.
class Instructions {
 public:
  Instructions() = default;
  explicit Instructions(const Function& function);

  [[nodiscard]] std::size_t size() const { return starts_.size(); }
  /// The offset of one; one past the last gives the size of the function.
  [[nodiscard]] std::size_t start(std::size_t index) const { return index < size() ? starts_[index] : bytes_.size(); }
  /// Of the one that holds the byte at `offset`.
  [[nodiscard]] std::size_t index_at(std::uint64_t offset) const;

  [[nodiscard]] std::string_view bytes(std::size_t index) const { return part(bytes_, index); }
  /// Its bytes, with the bits of each reference cleared.
  [[nodiscard]] std::string_view shape(std::size_t index) const { return part(shape_, index); }
  [[nodiscard]] std::span<const Reference> references(std::size_t index) const {
    return std::span(references_).first(references_before_[index + 1]).subspan(references_before_[index]);
  }

 private:
  [[nodiscard]] std::string_view part(std::string_view whole, std::size_t index) const {
    return whole.substr(start(index), start(index + 1) - start(index));
  }

  std::string_view bytes_;
  std::string shape_;
  std::vector<std::uint32_t> starts_;
  std::vector<Reference> references_;
  std::vector<std::uint32_t> references_before_;  ///< each instruction, and the end
};

}  // namespace diffcause
