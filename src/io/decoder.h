#pragma once

// The decompression libraries behind one interface. Only decompress.cpp needs this.

#include <memory>
#include <span>
#include <string>

#include "io/decompress.h"

namespace diffcause {

/// Decodes one stream of a codec.
class Decoder {
 public:
  struct Step {
    std::size_t consumed = 0;
    std::size_t produced = 0;
    bool ended = false;
    std::string error;
  };

  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// Both ranges are below 4 GiB.
  virtual Step step(std::span<const unsigned char> input, std::span<char> output) = 0;
};

std::unique_ptr<Decoder> make_decoder(Codec codec);

}  // namespace diffcause
