#include "formats/elf/contents.h"

#include "io/errors.h"

namespace diffcause::elf {
namespace {

constexpr std::uint32_t compressed_with_zstd = 2;  // ELFCOMPRESS_ZSTD, which glibc has only from 2.37

std::optional<Compression> standard_compression(const Image& image, const Bytes& bytes) {
  if (bytes.size() < (image.is_64_bit() ? sizeof(Elf64_Chdr) : sizeof(Elf32_Chdr))) return std::nullopt;
  Reader in = image.reader(bytes);
  const std::uint32_t type = in.u32();
  if (type != ELFCOMPRESS_ZLIB && type != compressed_with_zstd) return std::nullopt;
  Compression compression{.codec = type == ELFCOMPRESS_ZLIB ? Codec::zlib : Codec::zstd};
  if (image.is_64_bit()) compression.reserved = in.u32();
  compression.size = in.number(image.word_size());
  compression.alignment = in.number(image.word_size());
  compression.header = in.since(0);
  compression.stream = bytes.from(in.position());
  return compression;
}

std::optional<Compression> gnu_compression(const Bytes& bytes) {
  constexpr std::string_view signature = "ZLIB";
  constexpr std::size_t header_size = 12;
  if (bytes.size() < header_size || !bytes.starts_with(signature)) return std::nullopt;
  return Compression{.header = bytes.slice(0, header_size),
                     .stream = bytes.from(header_size),
                     .size = Reader(bytes, std::endian::big).skip(signature.size()).u64()};
}

}  // namespace

std::optional<Compression> compression_of(const Image& image, const Section& section) {
  // A loader does not decompress, so what counts in a loaded section is the stored bytes.
  if (section.has(SHF_ALLOC)) return std::nullopt;
  if (section.has(SHF_COMPRESSED)) return standard_compression(image, section.bytes);
  return section.name.starts_with(".zdebug") ? gnu_compression(section.bytes) : std::nullopt;
}

Bytes contents_of(const Image& image, const Section& section, Workspace& workspace) {
  const std::optional<Compression> compression = compression_of(image, section);
  if (!compression) return section.bytes;

  const auto progress = std::make_shared<DecodeProgress>();
  StreamReader stream(decompress(compression->codec, compression->stream, progress), workspace);
  Bytes contents = stream.take(compression->size);
  const bool ends_there = stream.take(1).empty();
  if (!stream.damage().empty()) throw BadInput(stream.damage());
  if (contents.size() != compression->size || !ends_there) {
    throw BadInput("compressed section of another size than its header says", section.offset);
  }
  if (progress->consumed != compression->stream.size()) {
    throw BadInput("data after the stream of the compressed section", section.offset);
  }
  return contents;
}

}  // namespace diffcause::elf
