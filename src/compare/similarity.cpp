#include "compare/similarity.h"

#include <tlsh.h>

namespace diffcause {
namespace {

constexpr std::size_t shortest_content = 512;
// TLSH is slower than any decompressor, and this much tells enough.
constexpr std::size_t longest_sample = 4 * mebibyte;

}  // namespace

SimilarityHash::SimilarityHash(const Bytes& content) {
  if (content.size() < shortest_content) return;
  const Bytes sample = content.clamp(0, longest_sample);
  auto hash = std::make_shared<Tlsh>();
  hash->final(sample.unsigned_view().data(), sample.size());
  if (!std::string_view(hash->getHash()).empty()) hash_ = std::move(hash);
}

std::size_t SimilarityHash::distance(const SimilarityHash& other) const { return hash_->totalDiff(other.hash_.get()); }

}  // namespace diffcause
