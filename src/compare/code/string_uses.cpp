#include "compare/code/string_uses.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "compare/code/find_functions.h"
#include "compare/code/text_bytes.h"
#include "formats/code/demangle.h"
#include "io/tasks.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::uint64_t widest_margin = 4 * kibibyte;
// On x86 a distance counts from the end of its instruction, which up to four more bytes put off.
constexpr std::uint64_t slack = 4;
constexpr std::uint64_t most_lines = 1'000'000;

/// The bytes between two NULs that a range touches, as far as they can be text, by their address.
using Strings = std::map<std::uint64_t, std::string_view>;

Strings strings_at(const Program& program, std::vector<Range> ranges, const std::set<std::uint64_t>& sized) {
  std::ranges::sort(ranges, {}, &Range::begin);
  Strings strings;
  std::uint64_t reached = 0;
  for (const Range& range : ranges) {
    const LoadedSection* section = program.section_at(range.begin);
    if (section == nullptr || section->bytes.empty() || range.end <= reached) continue;
    const std::string_view bytes = section->bytes.view();
    const std::size_t floor = std::max(reached, section->address) - section->address;
    std::size_t begin = std::max(range.begin - section->address, floor);
    std::size_t end = std::min(range.end - section->address, bytes.size());
    // What stands beside a string of a known length is another, unless a NUL shows that it may be the tail of one.
    const bool stands_alone = sized.contains(range.begin) && end < bytes.size() && bytes[end] != '\0';
    const std::size_t margin = stands_alone ? 0 : widest_margin;
    for (std::size_t n = 0; n < margin && begin > floor && is_ascii_text(bytes[begin - 1]); ++n) --begin;
    for (std::size_t n = 0; n < margin && end < bytes.size() && is_ascii_text(bytes[end]); ++n) ++end;
    for (const std::string_view part : split(bytes.substr(begin, end - begin), '\0')) {
      if (!part.empty()) strings.emplace(section->address + begin, part);
      begin += part.size() + 1;
    }
    reached = section->address + end;
  }
  return strings;
}

/// A place in one of the strings that something refers to.
struct Mention {
  std::optional<Usage> usage;
  /// If a record of a source position gives the length.
  std::uint64_t record_end = 0;
};

class MentionFinder {
 public:
  MentionFinder(Binary& binary, const Strings& strings, Effort effort)
      : binary_(binary),
        strings_(strings),
        follower_(binary, effort),
        strings_span_{strings.begin()->first, strings.rbegin()->first + strings.rbegin()->second.size()} {
    for (const auto& [address, text] : strings) {
      if (const Landmark* object = binary.object_at(address)) symbols_.emplace(object->name, object->address);
    }
  }

  std::map<std::uint64_t, Mention> run(const Deadline& deadline) {
    for (const Fixup& fixup : binary_.details.fixups) add_pointer(fixup);
    // A table of distances is known only once all code is scanned.
    for (const Fixup& pointer : binary_.found_pointers) {
      if (!pointers_.contains(pointer.address)) add_pointer(pointer);
    }
    // An empty Rust string has the address of whatever comes after it.
    for (const Fixup* pointer : empty_slices_) {
      if (mentions_[*pointer->target].record_end == 0) add_plain_pointer(*pointer, *pointer->target);
    }
    if (!can_scan(binary_.program.machine)) return std::move(mentions_);
    if (!pointers_.empty()) pointers_span_ = {pointers_.begin()->first, pointers_.rbegin()->first + 1};
    for_each_index(binary_.functions.size(), [&](std::size_t i) {
      deadline.check();
      Function& function = binary_.functions[i];
      if (!function.is_scanned() && may_refer(function)) scanned_function_at(binary_, function.address);
    });
    for (const Function& function : binary_.functions) {
      deadline.check();
      for (const Reference& reference : function.references.all()) add_reference(function, reference);
    }
    return std::move(mentions_);
  }

 private:
  /// From `address` to the end of its string; empty if it is in none.
  [[nodiscard]] std::string_view text_at(std::uint64_t address) const {
    if (address < strings_.begin()->first) return {};
    const auto after = strings_.upper_bound(address);
    const auto& [start, text] = *std::prev(after);
    return text.substr(std::min<std::uint64_t>(address - start, text.size()), widest_margin);
  }

  [[nodiscard]] std::optional<std::uint64_t> target_of(const Fixup& fixup) const {
    if (fixup.symbol.empty()) return fixup.target;
    const auto named = symbols_.find(fixup.bare_symbol());
    return named != symbols_.end() ? named->second : fixup.target;
  }

  /// Rules out most addresses without a search.
  [[nodiscard]] bool is_close(std::uint64_t target) const {
    return target + slack - strings_span_.begin < strings_span_.size() + slack ||
           target + slack - pointers_span_.begin < pointers_span_.size() + slack;
  }

  /// In linked x86-64 code, four bytes spell each address, which is far quicker to look for than to decode.
  [[nodiscard]] bool may_refer(const Function& function) const {
    const Program& program = binary_.program;
    if (program.machine != Machine::x86 || program.word_size != 8 || std::endian::native != std::endian::little ||
        !binary_.fixups_in(function.address, function.end()).empty())
      return true;
    const auto is_wanted = [&](std::uint64_t target) {
      const auto string = strings_.lower_bound(target);
      const auto pointer = pointers_.lower_bound(target);
      return !text_at(target).empty() || (string != strings_.end() && string->first <= target + slack) ||
             (pointer != pointers_.end() && pointer->first <= target + slack);
    };
    const std::string_view bytes = function.bytes;
    for (std::size_t at = 0; at + 4 <= bytes.size(); ++at) {
      std::int32_t number = 0;
      std::memcpy(&number, &bytes[at], sizeof number);
      const std::uint64_t target = function.address + at + 4 + number;
      if ((is_close(target) && is_wanted(target)) || (program.is_fixed && is_close(number) && is_wanted(number)))
        return true;
    }
    return false;
  }

  /// How long the file name is, if `pointer` starts a Rust `Location` (name, length, line), what Rust's `file!()` makes
  /// (name, length) or a C++ `source_location` (name, function, line). Else 0.
  [[nodiscard]] std::size_t recorded_file_name(const Fixup& pointer, std::string_view text) const {
    const std::size_t word = binary_.program.word_size;
    const std::uint64_t second = pointer.address + word;
    const std::uint64_t line = binary_.program.number_at(second + word, 4).value_or(0);
    const bool names_function = !binary_.fixups_in(second, second + 1).empty();
    const std::uint64_t size = names_function ? text.size() : binary_.program.number_at(second, word).value_or(0);
    const bool has_line = line > 0 && line < most_lines && binary_.fixups_in(second + word, second + word + 1).empty();
    const std::string_view name = text.substr(0, size);
    const bool is_rust = !names_function && name.ends_with(".rs");
    return (has_line || is_rust) && size <= text.size() && names_source_file(name) ? size : 0;
  }

  void add_pointer(const Fixup& pointer) {
    const std::optional<std::uint64_t> target = target_of(pointer);
    const std::string_view text = target ? text_at(*target) : "";
    const LoadedSection* home = text.empty() ? nullptr : binary_.program.section_at(pointer.address);
    if (home == nullptr || home->role == LoadedSection::Role::code) return;
    if (const std::size_t size = recorded_file_name(pointer, text)) {
      mentions_[*target].record_end = *target + size;
      pointers_.emplace(pointer.address, std::nullopt);
    } else if (pointer.target == target && is_followed_by_zero(pointer)) {
      empty_slices_.push_back(&pointer);
      pointers_.emplace(pointer.address, std::nullopt);
    } else {
      add_plain_pointer(pointer, *target);
    }
  }

  [[nodiscard]] bool is_followed_by_zero(const Fixup& pointer) const {
    const std::uint64_t next = pointer.address + binary_.program.word_size;
    return binary_.program.number_at(next, binary_.program.word_size) == 0 && binary_.fixups_in(next, next + 1).empty();
  }

  void add_plain_pointer(const Fixup& pointer, std::uint64_t target) {
    const LoadedSection* home = binary_.program.section_at(pointer.address);
    Mention& mention = mentions_[target];
    pointers_[pointer.address] = target;
    if (home->role == LoadedSection::Role::slots && pointer.symbol.empty()) return;
    const Landmark* object = binary_.object_at(pointer.address);
    const std::string name = object != nullptr ? demangle(object->name) : "";
    merge_usage(mention.usage, Usage{Use::data, (name.empty() ? home->name : name) + " points to the string", name});
  }

  void add_reference(const Function& function, const Reference& reference) {
    const bool is_named = reference.fixup != nullptr && !reference.fixup->symbol.empty();
    std::optional<std::uint64_t> target = is_named ? target_of(*reference.fixup) : reference.target;
    if (!target || !is_close(*target) || function.contains(*target)) return;
    const auto pointer = pointers_.find(*target);
    if (pointer != pointers_.end()) target = pointer->second;
    if (const std::string_view text = target ? text_at(*target) : ""; !text.empty()) {
      merge_usage(mentions_[*target].usage,
                  follower_.follow(function.address + reference.offset, text, pointer != pointers_.end()));
    }
  }

  Binary& binary_;
  const Strings& strings_;
  StringFollower follower_;
  Range strings_span_;  ///< from the first to the last
  Range pointers_span_;
  std::unordered_map<std::string_view, std::uint64_t> symbols_;
  /// By their addresses, with the string that each leads to, unless its use is settled.
  std::map<std::uint64_t, std::optional<std::uint64_t>> pointers_;
  std::vector<const Fixup*> empty_slices_;
  std::map<std::uint64_t, Mention> mentions_;
};

/// What holds for all of a string, whoever refers to it.
std::optional<Usage> own_usage(const Binary& binary, std::uint64_t address, std::string_view text) {
  for (const KnownUse& known : binary.program.known_uses) {
    if (address - known.address < known.size) return Usage{known.use, known.witness};
  }
  const Landmark* object = binary.object_at(address);
  const bool is_named = object != nullptr && !object->name.starts_with(".L");
  const std::string name = is_named ? demangle(object->name) : "";
  if (!reads_as_text(text)) return Usage{Use::setting, "the bytes are a constant of the program, and no string", name};
  // Other files can refer to it by its name.
  if (is_named && !names_source_file(text)) return Usage{Use::data, "the string is the value of " + name, name};
  return std::nullopt;
}

/// All that the search for uses asks about the letters of a text. Any letter of a format can tell what another string
/// is.
auto traits_of(const Program& program, Range range) {
  const LoadedSection& section = *program.section_at(range.begin);
  const std::string_view text = section.bytes.clamp(range.begin - section.address, range.size()).view();
  return std::tuple(reads_as_text(text), names_source_file(text), text.ends_with(".rs"), holds_compilers_date(text),
                    text.find("%s") != std::string_view::npos ? text : "");
}

}  // namespace

StringUses::StringUses(Binary& binary, const std::vector<Range>& ranges, const std::set<std::uint64_t>& sized,
                       Effort effort, const Deadline& deadline) {
  const Strings strings = strings_at(binary.program, ranges, sized);
  if (strings.empty()) return;
  const std::map<std::uint64_t, Mention> mentions = MentionFinder(binary, strings, effort).run(deadline);
  const Usage unused{Use::data, "nothing is seen to refer to the string"};
  const Usage position{Use::record, "the string is the file name of a source position, as a panic reports it"};
  for (const auto& [start, text] : strings) {
    const std::uint64_t end = start + text.size();
    // Rust's strings follow each other without NULs, so a use that began before a recorded name is not one of that.
    std::optional<Usage> open = own_usage(binary, start, text);
    texts_.push_back({start, end});
    std::optional<Usage> in_record;
    std::uint64_t record_end = 0;
    std::uint64_t reached = start;
    const auto add_until = [&](std::uint64_t stop) {
      if (const std::uint64_t middle = std::min(record_end, stop); middle > reached)
        stretches_[std::exchange(reached, middle)] = {middle, *in_record};
      if (stop > reached) stretches_[std::exchange(reached, stop)] = {stop, open.value_or(unused)};
    };
    for (auto entry = mentions.lower_bound(start); entry != mentions.end() && entry->first < end; ++entry) {
      const auto& [address, mention] = *entry;
      add_until(address);
      texts_.push_back({address, std::min(end, address + widest_margin)});
      if (mention.record_end != 0) {
        texts_.push_back({address, mention.record_end});
        record_end = mention.record_end;
        in_record = position;
      }
      merge_usage(open, mention.usage);
      merge_usage(in_record, mention.usage);
    }
    add_until(end);
  }
}

bool StringUses::hold_for(const Program& program, const Program& twin) const {
  return std::ranges::all_of(texts_, [&](Range text) { return traits_of(program, text) == traits_of(twin, text); });
}

Reading StringUses::reading(Range range) const {
  Reading reading;
  auto entry = stretches_.upper_bound(range.begin);
  if (entry != stretches_.begin()) --entry;
  for (; entry != stretches_.end() && entry->first < range.end; ++entry) {
    const auto& [end, usage] = entry->second;
    if (end <= range.begin) continue;
    const std::size_t begin = std::max<std::size_t>(entry->first, range.begin) - range.begin;
    const std::size_t stop = std::min<std::size_t>(end, range.end) - range.begin;
    if (!reading.empty() && reading.back().end == begin && reading.back().witness.view() == usage.witness) {
      reading.back().end = stop;
    } else {
      reading.push_back({begin, stop, usage.use, usage.key, usage.witness});
    }
  }
  return reading;
}

}  // namespace diffcause
