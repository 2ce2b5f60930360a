#include "formats/elf/notes.h"

#include <algorithm>

#include "io/text.h"

namespace diffcause::elf {
namespace {

NoteGroup read_group(const Image& image, NoteGroup group, const Bytes& bytes, std::uint64_t stated_alignment) {
  const std::size_t alignment = stated_alignment == 8 ? 8 : 4;
  Reader in = image.reader(bytes);
  const auto padding = [&] {
    return in.text(std::min<std::uint64_t>(align_up(in.position(), alignment) - in.position(), in.remaining()));
  };
  while (in.remaining() >= sizeof(Elf64_Nhdr)) {
    const std::uint32_t owner_size = in.u32();
    const std::uint32_t description_size = in.u32();
    Note note{.type = in.u32()};
    if (owner_size > in.remaining()) break;
    note.stored_owner = in.text(owner_size);
    note.owner = until_nul(note.stored_owner);
    note.owner_padding = padding();
    if (description_size > in.remaining()) break;
    note.description = in.bytes(description_size);
    note.description_padding = padding();
    group.notes.push_back(std::move(note));
    group.bytes = in.since(0);
  }
  return group;
}

}  // namespace

std::vector<NoteGroup> read_notes(const Image& image) {
  std::vector<NoteGroup> groups;
  for (const Section& section : image.sections()) {
    if (section.type != SHT_NOTE || section.bytes.empty()) continue;
    groups.push_back(read_group(image, {.section = &section}, section.bytes, section.alignment));
  }
  if (!image.sections().empty()) return groups;

  // Segments may overlap, so that each could be the whole file.
  std::size_t allowance = image.file().size();
  for (const Segment& segment : image.segments()) {
    if (segment.type != PT_NOTE || segment.bytes.empty() || segment.bytes.size() > allowance) continue;
    allowance -= segment.bytes.size();
    groups.push_back(read_group(image, {.segment = &segment}, segment.bytes, segment.alignment));
  }
  return groups;
}

}  // namespace diffcause::elf
