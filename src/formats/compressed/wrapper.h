#pragma once

// What all compressed files have in common: one or more frames that decode to a single payload, then perhaps trailing
// bytes. The payload, the fields of the frames' headers and the trailing bytes together cover the file.

#include "formats/format.h"
#include "io/decompress.h"

namespace diffcause {

struct FrameHeader {
  std::size_t size = 0;  ///< of the bytes that `fields` fully account for
  Fields fields;
};

struct Wrapper {
  Codec codec;
  std::string_view name;
  std::string_view suffix;
  /// Reads the header at the start of `frame`. `payload_name` is what the file would decompress to.
  FrameHeader (*read_header)(const Bytes& frame, std::string_view payload_name);
};

/// A skippable frame of zstd or LZ4 is all header.
FrameHeader skippable_frame_header(const Bytes& frame);

/// What follows any skippable frames at the start of `bytes`.
Bytes after_skippable_frames(Bytes bytes);

/// The base name less `suffix`, or with any other ending, plus `-content`.
std::string payload_name(std::string_view file_name, std::string_view suffix);

void describe_wrapper(const Wrapper& wrapper, const File& file, Description& out);

}  // namespace diffcause
