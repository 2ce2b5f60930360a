#pragma once

#include <vector>

#include "formats/elf/image.h"

namespace diffcause::elf {

/// A tagged value. What its type means depends on its owner.
struct Note {
  std::string_view owner;
  std::uint32_t type = 0;
  Bytes description;
  std::string_view stored_owner;  ///< with its terminator, and whatever follows that
  std::string_view owner_padding;
  std::string_view description_padding;

  [[nodiscard]] bool is_gnu_build_id() const { return owner == "GNU" && type == NT_GNU_BUILD_ID; }
  [[nodiscard]] bool is_go_build_id() const { return owner == "Go" && type == 4; }
};

/// The notes of one section or segment.
struct NoteGroup {
  const Section* section = nullptr;  ///< one of these two is set
  const Segment* segment = nullptr;
  Bytes bytes;  ///< up to the end of the last whole note
  std::vector<Note> notes;
};

/// From the sections, or from the segments of a file that has none.
std::vector<NoteGroup> read_notes(const Image& image);

}  // namespace diffcause::elf
