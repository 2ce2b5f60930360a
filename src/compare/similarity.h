#pragma once

// TLSH gives similar files similar hashes. Their distance runs from 0 to several hundred.

#include <memory>

#include "io/bytes.h"

class Tlsh;

namespace diffcause {

class SimilarityHash {
 public:
  SimilarityHash() = default;
  explicit SimilarityHash(const Bytes& content);

  /// Short or monotonous content has no hash.
  [[nodiscard]] bool exists() const { return hash_ != nullptr; }
  /// Both must exist.
  [[nodiscard]] std::size_t distance(const SimilarityHash& other) const;

 private:
  std::shared_ptr<Tlsh> hash_;
};

}  // namespace diffcause
