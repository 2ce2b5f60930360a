#include "compare/code/guesses.h"

#include <algorithm>

#include "compare/code/known_targets.h"
#include "compare/code/text_bytes.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

/// Whether both sides have the same few bytes there, which no shift can have brought from nearby.
bool has_stayed(const Correspondence& places, std::uint64_t address) {
  constexpr std::size_t sample_size = 8;
  constexpr std::size_t reach = 1024;
  const LoadedSection* left = places.left.program.section_at(address);
  const LoadedSection* right = places.right.program.section_at(address);
  if (left == nullptr || right == nullptr) return false;
  const auto sample_of = [&](const LoadedSection& section) {
    const std::size_t at = address - section.address;
    const std::string_view near = section.bytes.clamp(at - std::min(at, reach), std::min(at, reach) + reach).view();
    const std::string_view sample = section.bytes.clamp(at, sample_size).view();
    return near.find(sample, near.find(sample) + 1) == std::string_view::npos ? sample : "";
  };
  const std::string_view sample = sample_of(*left);
  return !sample.empty() && sample == sample_of(*right);
}

/// The last few letters of a string, with the zeros after them, read as a low address.
bool is_end_of_string(const Program& program, const Fixup& fixup) {
  constexpr std::size_t least_letters_before = 4;
  const LoadedSection* section = program.section_at(fixup.address);
  if (section == nullptr || fixup.address - section->address < least_letters_before) return false;
  const std::string_view bytes =
      section->bytes.clamp(fixup.address - section->address - least_letters_before, least_letters_before + fixup.size)
          .view();
  const std::string_view text = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  return text.size() < bytes.size() && std::ranges::all_of(text, is_ascii_text);
}

}  // namespace

void drop_ends_of_strings(Binary& left, Binary& right) {
  if (!left.program.is_fixed || left.program.machine == Machine::wasm) return;
  Sides<std::optional<KnownTargets>> known;
  run_both([&] { known.left.emplace(left); }, [&] { known.right.emplace(right); });
  // Both sides are asked, so that a string that they share is read alike in both.
  const auto is_known = [&known](std::uint64_t target) {
    return known.left->contains(target) || known.right->contains(target);
  };
  const auto without_text = [&](const Binary& binary) {
    std::vector<Pointer> kept = binary.pointers;
    std::erase_if(kept, [&](const Fixup& word) {
      return word.type == guessed_pointer && is_end_of_string(binary.program, word) &&
             !is_known(word.target.value_or(0));
    });
    return kept;
  };
  Sides<std::vector<Pointer>> kept;
  run_both([&] { kept.left = without_text(left); }, [&] { kept.right = without_text(right); });
  left.set_pointers(std::move(kept.left));
  right.set_pointers(std::move(kept.right));
}

bool tells_of_object(const Correspondence& places, std::uint64_t a, std::uint64_t b) {
  return a != b || (starts_string(places.left, a) && starts_string(places.right, b)) || has_stayed(places, a);
}

}  // namespace diffcause
