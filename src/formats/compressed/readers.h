#pragma once

// Who reads a compressed file, and what do they refuse? Mostly the name chooses the program. Only a few readers, such
// as tar and the kernel, tell the compression by its signature.

#include <string>
#include <string_view>

#include "formats/format.h"
#include "io/decompress.h"

namespace diffcause {

/// What is known of a compressed file's place in the world.
class Readers {
 public:
  explicit Readers(const File& file);

  /// Against a change to or from `codec`, which is none for a plain file. `start` is that of the payload.
  [[nodiscard]] Objection against_codec(std::optional<Codec> codec, std::string_view start) const;
  /// Against what the kernel's own decompressors refuse. None, unless they may get to read the file.
  [[nodiscard]] Objection by_kernel(std::string_view refused, std::string_view start) const;
  /// Against cutting the payload into several streams.
  [[nodiscard]] Objection against_streams(Codec codec) const;
  /// Against so many zeros after the last stream.
  static Objection against_padding(Codec codec, std::size_t size, std::string_view start);

 private:
  std::string path_;
  std::string_view container_;  ///< the id of its format
};

/// Whether the name is one that an initramfs goes by.
bool is_named_as_initramfs(std::string_view name);

}  // namespace diffcause
