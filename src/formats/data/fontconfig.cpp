// Fontconfig's caches are its structures as they lie in memory. This reads the header of a little-endian 64-bit one,
// which holds the time of the directory that was scanned; the patterns are compared as bytes.

#include "formats/data/common.h"
#include "formats/data/formats.h"
#include "io/reader.h"
#include "io/text.h"

namespace diffcause {
namespace {

bool recognises(const File& file) {
  if (file.bytes.size() < 64 || !file.bytes.starts_with("\x04\xFC\x02\xFC")) return false;
  // The name of the directory follows the header, which later versions end with nanoseconds.
  const std::uint64_t header_size = Reader(file.bytes).seek(16).u64();
  return header_size == 56 || header_size == 64;
}

void describe(const File& file, Description& out) {
  Reader reader(file.bytes);
  Fields fields = {{Kind::content, "version", std::to_string(reader.skip(4).u32())},
                   {Kind::size, "size", std::to_string(reader.u64())}};
  const std::uint64_t header_size = reader.u64();
  fields.push_back({Kind::content, "offset of subdirectories", std::to_string(reader.u64())});
  fields.push_back({Kind::content, "subdirectories", std::to_string(reader.u64())});
  fields.push_back({Kind::content, "offset of fonts", std::to_string(reader.u64())});
  fields.push_back({Kind::build_time, "time of the directory", utc_time(reader.u32())});
  fields.push_back({Kind::serialization, "padding", to_hex(reader.text(4))});
  if (header_size == 64) fields.push_back({Kind::build_time, "nanoseconds", std::to_string(reader.u64())});
  fields.push_back({.kind = Kind::text,
                    .name = "directory",
                    .value = std::string(reader.c_string()),
                    .reading = used_as(Use::loaded, "", "fonts are loaded from there")});
  if (fields[1].value != std::to_string(file.bytes.size())) fields[1].kind = Kind::content;
  const Bytes rest = file.bytes.from(reader.position());
  out.claimed.push_back(reader.since(0));
  out.views.push_back(fields_view("header", std::move(fields)));
  out.views.push_back({.title = "fonts", .kind = Kind::content, .covers = {rest}, .dump = [rest] {
                         return Dump{.bytes = rest, .address = rest.offset()};
                       }});
}

}  // namespace

const Format fontconfig_format = {
    .id = "fontconfig", .name = "FreeDesktop Fontconfig cache files", .recognises = recognises, .describe = describe};

}  // namespace diffcause
