#pragma once

#include <memory>
#include <string>

#include "io/bytes.h"

namespace diffcause {

/// Manifests record a length wherever they record a digest, so it counts as one. It is written in decimal.
enum class DigestAlgorithm { length, md5, sha1, sha256, sha384, sha512 };

/// Computes a digest piece by piece.
class Digester {
 public:
  explicit Digester(DigestAlgorithm algorithm);
  void add(const Bytes& bytes);
  /// The digest in lower-case hexadecimal. Nothing can be added afterwards.
  std::string finish();

 private:
  struct Context;
  std::shared_ptr<Context> context_;
};

std::string hex_digest(DigestAlgorithm algorithm, const Bytes& bytes);

/// `N bytes, SHA-256 HEX`: stands in for bytes that would say nothing to a reader.
std::string fingerprint(const Bytes& bytes);

}  // namespace diffcause
