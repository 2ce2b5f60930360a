// Older Rust libraries hold LLVM bitcode as raw deflate data, after a signature, a version and the length of the data.

#include "formats/compressed/formats.h"
#include "formats/compressed/wrapper.h"
#include "io/reader.h"

namespace diffcause {
namespace {

constexpr std::string_view signature{"RUST_OBJECT\1\0\0\0", 15};

void describe(const File& file, Description& out) {
  Reader reader(file.bytes);
  const std::uint64_t size = reader.skip(signature.size()).u64();
  const File data{.name = file.name, .bytes = file.bytes.clamp(reader.position(), size), .workspace = file.workspace};
  const Field length{size == data.bytes.size() ? Kind::size : Kind::content, "compressed size", std::to_string(size)};
  out.views.push_back(
      {.title = "metadata", .covers = {reader.since(0)}, .fields = [length] { return Fields{length}; }});
  const auto no_header = [](const Bytes& /*frame*/, std::string_view /*payload_name*/) { return FrameHeader(); };
  describe_wrapper({Codec::deflate, "deflate", ".deflate", no_header}, data, out);
}

}  // namespace

const Format rust_object_format = {
    .id = "rust-object",
    .name = "Rust object files (.deflate)",
    .recognises = [](const File& file) { return file.bytes.starts_with(signature); },
    .describe = describe,
};

}  // namespace diffcause
