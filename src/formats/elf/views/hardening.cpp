// A stripped file records no options, but those for hardening leave marks that nothing else does.

#include "formats/elf/dynamic.h"
#include "formats/elf/notes.h"
#include "formats/elf/views/table.h"

namespace diffcause::elf {
namespace {

/// The bits for IBT and SHSTK on x86, or for BTI and PAC on arm64.
std::uint32_t control_flow_features(const Image& image) {
  const std::uint32_t wanted =
      image.machine() == EM_AARCH64 ? GNU_PROPERTY_AARCH64_FEATURE_1_AND : GNU_PROPERTY_X86_FEATURE_1_AND;
  for (const NoteGroup& group : read_notes(image)) {
    for (const Note& note : group.notes) {
      if (note.owner != "GNU" || note.type != NT_GNU_PROPERTY_TYPE_0) continue;
      for (Reader in = image.reader(note.description); in.remaining() >= 12;) {
        const std::uint32_t type = in.u32();
        const std::uint32_t size = in.u32();
        if (type == wanted && size == 4) return in.u32();
        in.skip(std::min<std::uint64_t>(align_up(size, image.word_size()), in.remaining()));
      }
    }
  }
  return 0;
}

Fields marks(const Image& image) {
  const Dynamic dynamic = read_dynamic(image);
  const auto has_flag = [&dynamic](std::uint64_t tag, std::uint64_t flag) {
    return (dynamic.value_of(tag).value_or(0) & flag) != 0;
  };
  const Segment* stack = image.segment_of_type(PT_GNU_STACK);
  const Section* stack_note = image.section_named(".note.GNU-stack");
  Fields fields;
  const auto add = [&fields](const char* name, bool is_set) {
    fields.push_back({Kind::linking, name, is_set ? "yes" : "no"});
  };
  add("BIND_NOW", dynamic.value_of(DT_BIND_NOW) || has_flag(DT_FLAGS, DF_BIND_NOW) || has_flag(DT_FLAGS_1, DF_1_NOW));
  add("RELRO", image.segment_of_type(PT_GNU_RELRO) != nullptr);
  add("PIE", has_flag(DT_FLAGS_1, DF_1_PIE));
  add("executable stack",
      (stack != nullptr && (stack->flags & PF_X) != 0) || (stack_note != nullptr && stack_note->has(SHF_EXECINSTR)));
  fields.push_back({Kind::linking, "control-flow protection", c_hex(control_flow_features(image))});
  return fields;
}

}  // namespace

void add_hardening(const SharedImage& image, Views& views) {
  views.push_back({.title = "hardening", .fields = [image] { return marks(*image); }});
}

}  // namespace diffcause::elf
