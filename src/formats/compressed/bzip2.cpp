// bzip2. The header is `BZh` and the level, which is the block size in units of 100 kB.

#include "formats/compressed/formats.h"
#include "formats/compressed/wrapper.h"

namespace diffcause {
namespace {

FrameHeader read_header(const Bytes& frame, std::string_view /*payload_name*/) {
  return {0, {{Kind::compression, "level", std::string(frame.slice(3, 1).view())}}};
}

}  // namespace

const Format bzip2_format = {
    .id = "bzip2",
    .name = "bzip2 archives",
    .shape = Format::Shape::wrapper,
    .recognises = [](const File& file) { return starts_frame(Codec::bzip2, file.bytes); },
    .describe = [](const File& file,
                   Description& out) { describe_wrapper({Codec::bzip2, "bzip2", ".bz2", read_header}, file, out); },
};

}  // namespace diffcause
