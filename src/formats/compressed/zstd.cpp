// Zstandard (RFC 8878). Besides data frames there are skippable ones, which decoders ignore and which can hold
// anything.

#include "formats/compressed/formats.h"
#include "formats/compressed/wrapper.h"

namespace diffcause {
namespace {

FrameHeader read_header(const Bytes& frame, std::string_view /*payload_name*/) {
  if (starts_skippable_frame(frame)) return skippable_frame_header(frame);
  const unsigned descriptor = frame.at(4);
  Fields fields = {{Kind::compression, "check", (descriptor & 4U) != 0 ? "XXH64" : "none"},
                   {Kind::compression, "unused bit", (descriptor & 0x10U) != 0 ? "set" : "clear"}};
  constexpr unsigned single_segment = 0x20;
  constexpr unsigned largest_usual_window = 17U << 3U;
  if ((descriptor & single_segment) == 0 && frame.at(5) > largest_usual_window) {
    fields.push_back({.kind = Kind::compression,
                      .name = "window",
                      .value = "over 128 MiB",
                      .objection = certain("zstd refuses so large a window unless it is given --long")});
  }
  return {0, std::move(fields)};
}

bool recognises(const File& file) { return starts_frame(Codec::zstd, after_skippable_frames(file.bytes)); }

}  // namespace

const Format zstd_format = {
    .id = "zstd",
    .name = "Zstandard compressed files",
    .shape = Format::Shape::wrapper,
    .recognises = recognises,
    .describe = [](const File& file,
                   Description& out) { describe_wrapper({Codec::zstd, "zstd", ".zst", read_header}, file, out); },
};

}  // namespace diffcause
