// Two older homes of LZMA. That of lzip has a signature and a CRC; a `.lzma` file has neither, only a byte of
// properties, the size of the dictionary and that of the content.

#include <bit>

#include "formats/compressed/formats.h"
#include "formats/compressed/wrapper.h"
#include "io/reader.h"

namespace diffcause {
namespace {

constexpr std::uint64_t unknown_size = UINT64_MAX;

FrameHeader read_lzip_header(const Bytes& frame, std::string_view /*payload_name*/) {
  const unsigned code = frame.at(5);
  const std::uint64_t base = std::uint64_t{1} << (code & 0x1fU);
  return {0,
          {{Kind::compression, "version", std::to_string(frame.at(4))},
           {Kind::compression, "dictionary", std::to_string(base - base / 16 * (code >> 5U))}}};
}

FrameHeader read_lzma_header(const Bytes& frame, std::string_view /*payload_name*/) {
  Reader reader(frame);
  return {0,
          {{Kind::compression, "properties", std::to_string(reader.u8())},
           {Kind::compression, "dictionary", std::to_string(reader.u32())},
           {Kind::compression, "size of the content", reader.u64() == unknown_size ? "no" : "yes"}}};
}

/// For want of a signature, every field must be one that compressors write.
bool recognises_lzma(const File& file) {
  constexpr unsigned usual_properties = 0x5d;
  constexpr unsigned property_count = 9 * 5 * 5;
  if (file.bytes.size() < 18) return false;
  Reader reader(file.bytes);
  const unsigned properties = reader.u8();
  const std::uint32_t dictionary = reader.u32();
  const std::uint64_t size = reader.u64();
  const bool plausible = size == unknown_size ? properties < property_count
                                              : properties == usual_properties && size > 0 && size >> 38U == 0;
  return plausible && dictionary >= 4 * kibibyte && dictionary >> std::countr_zero(dictionary) <= 3 && reader.u8() == 0;
}

}  // namespace

const Format lzip_format = {
    .id = "lzip",
    .name = "lzip compressed files",
    .shape = Format::Shape::wrapper,
    .recognises = [](const File& file) { return starts_frame(Codec::lzip, file.bytes); },
    .describe =
        [](const File& file, Description& out) {
          describe_wrapper({Codec::lzip, "lzip", file.name.ends_with(".lz") ? ".lz" : ".lzip", read_lzip_header}, file,
                           out);
        },
};

const Format lzma_format = {
    .id = "lzma",
    .name = "LZMA compressed files",
    .shape = Format::Shape::wrapper,
    .recognises = recognises_lzma,
    .describe = [](const File& file,
                   Description& out) { describe_wrapper({Codec::lzma, "LZMA", ".lzma", read_lzma_header}, file, out); },
    .is_guess = [](const File&) { return true; },
};

}  // namespace diffcause
