// A Linux kernel image for x86 is setup code, whose header describes the rest, and a decompressor with the compressed
// kernel inside it. The kernel's Documentation/arch/x86/boot.rst has the fields.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/archive/formats.h"
#include "io/decompress.h"
#include "io/reader.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t sector_size = 512;
constexpr std::uint64_t paragraph_size = 16;
constexpr std::size_t header_start = 0x1f1;
constexpr std::size_t system_size_at = 0x1f4;
constexpr std::size_t version_pointer_at = 0x20e;
constexpr std::size_t payload_place_at = 0x248;

struct Number {
  std::string_view name;
  std::size_t width = 0;
  Kind kind = Kind::content;
};

/// As far as version 2.08 of the protocol, which is the first that says where the kernel is.
constexpr auto numbers = std::to_array<Number>({{"setup_sects", 1, Kind::size},
                                                {"root_flags", 2},
                                                {"syssize", 4, Kind::size},
                                                {"ram_size", 2},
                                                {"vid_mode", 2},
                                                {"root_dev", 2},
                                                {"boot_flag", 2},
                                                {"jump", 2},
                                                {"header", 4},
                                                {"version", 2},
                                                {"realmode_swtch", 4},
                                                {"start_sys_seg", 2},
                                                {"kernel_version", 2, Kind::offset},
                                                {"type_of_loader", 1},
                                                {"loadflags", 1},
                                                {"setup_move_size", 2},
                                                {"code32_start", 4},
                                                {"ramdisk_image", 4},
                                                {"ramdisk_size", 4},
                                                {"bootsect_kludge", 4},
                                                {"heap_end_ptr", 2},
                                                {"ext_loader_ver", 1},
                                                {"ext_loader_type", 1},
                                                {"cmd_line_ptr", 4},
                                                {"initrd_addr_max", 4},
                                                {"kernel_alignment", 4},
                                                {"relocatable_kernel", 1},
                                                {"min_alignment", 1},
                                                {"xloadflags", 2},
                                                {"cmdline_size", 4},
                                                {"hardware_subarch", 4},
                                                {"hardware_subarch_data", 8},
                                                {"payload_offset", 4, Kind::offset},
                                                {"payload_length", 4, Kind::size}});

bool recognises(const File& file) {
  return file.bytes.size() > 2 * sector_size && file.bytes.has_at(0x1fe, "\x55\xaa") &&
         file.bytes.has_at(0x202, "HdrS") && Reader(file.bytes).seek(0x206).u16() >= 0x208;
}

void describe(const File& file, Description& out) {
  Reader reader(file.bytes);
  Fields fields;
  reader.seek(header_start);
  for (const auto& [name, width, kind] : numbers)
    fields.push_back({kind, std::string(name), fmt::format("{:#x}", reader.number(width))});
  std::vector<Bytes> covers = {reader.since(header_start)};

  if (const std::size_t pointer = reader.seek(version_pointer_at).u16(); pointer != 0) {
    const Bytes rest = file.bytes.clamp(sector_size + pointer, sector_size);
    covers.push_back(rest.slice(0, until_nul(rest.view()).size()));
    fields.push_back({.kind = Kind::text,
                      .name = "release",
                      .value = std::string(covers.back().view()),
                      .reading = used_as(Use::record, "", "the boot protocol defines it as text for people")});
  }

  const std::size_t setup_sectors = file.bytes.at(header_start) == 0 ? 4 : file.bytes.at(header_start);
  const std::uint64_t start = (setup_sectors + 1) * sector_size + reader.seek(payload_place_at).u32();
  Bytes payload = file.bytes.clamp(start, reader.u32());
  // A boot loader reads so many paragraphs after the setup code. A signature may follow them.
  const std::uint64_t stated_end =
      (setup_sectors + 1) * sector_size + paragraph_size * reader.seek(system_size_at).u32();
  if (stated_end < start + payload.size() || stated_end >= file.bytes.size() + paragraph_size)
    std::ranges::find(fields, "syssize", &Field::name)->kind = Kind::content;
  // The build appends the size of the kernel, except to gzip, which ends with it anyway. The decompressor for LZ4
  // relies on it, so it is held against the payload.
  if (payload.size() >= 4 && !starts_frame(Codec::gzip, payload)) {
    covers.push_back(payload.from(payload.size() - 4));
    fields.push_back({Kind::digest, "size of the kernel", std::to_string(Reader(covers.back()).u32())});
    payload = payload.slice(0, payload.size() - 4);
  }
  out.views.push_back({.title = "setup header", .covers = std::move(covers), .fields = [fields] { return fields; }});
  out.members.push_back({.name = "vmlinux", .bytes = payload, .digests = {.of_payload = {DigestAlgorithm::length}}});
}

}  // namespace

const Format bzimage_format = {
    .id = "bzimage", .name = "Linux kernel images", .recognises = recognises, .describe = describe};

}  // namespace diffcause
