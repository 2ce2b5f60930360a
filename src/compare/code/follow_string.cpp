#include "compare/code/follow_string.h"

#include <fmt/format.h>

#include <algorithm>

#include "compare/code/find_functions.h"
#include "formats/code/demangle.h"
#include "formats/code/library_functions.h"
#include "io/regex.h"

namespace diffcause {
namespace {

using Flow = Effects::Flow;
using Type = Cell::Type;
using Action = LibraryFunction::Action;

constexpr int most_levels = 3;
constexpr std::size_t most_steps_of_a_trail = 20'000;
constexpr std::size_t most_places = 32;
constexpr std::size_t longest_key = 400;
// The arguments of a call are set up within this many instructions before it.
constexpr std::size_t longest_setup = 48;

/// A value that is plain from the instructions before a call.
struct Known {
  std::optional<std::int64_t> number;
  std::optional<std::uint64_t> address;  ///< that it is, or was loaded by way of
  std::string_view symbol;
};

struct Argument {
  Cell place;
  Known value;
};

/// The places that hold the string. Those on the stack count from where the stack pointer was at the start.
struct Holders {
  CellSet places;
  std::int64_t stack_pointer = 0;

  [[nodiscard]] Cell fixed(Cell place) const {
    if (place.type == Type::stack) place.value += stack_pointer;
    return place;
  }
  [[nodiscard]] bool has(Cell place) const { return places.contains(fixed(place)); }
};

bool is_among(Cell place, std::uint32_t registers) {
  return place.type == Type::reg && (registers >> place.value & 1U) != 0;
}

bool is_local(Cell place) { return place.type == Type::reg || place.type == Type::stack || place.type == Type::frame; }

/// Strings of one sort take the same way through any function, with the same outcome. A format is a sort of its own.
std::string_view sort_of(std::string_view text) {
  if (text.find("%s") != std::string_view::npos) return text;
  if (names_source_file(text)) return "file";
  return holds_compilers_date(text) ? "date" : "";
}

/// The use that was not looked at may be a grave one, so no name or banner may clear the string.
Usage unfollowed() { return {Use::tested, "there are too many uses of changed strings to follow them all"}; }

/// Whom an instruction calls or jumps to.
struct Callee {
  std::string_view symbol;
  std::optional<std::uint64_t> address;  ///< if it is in this program
};

Callee callee_of(const Binary& binary, std::span<const Reference> references) {
  if (references.empty()) return {};
  const Reference& reference = references.front();
  if (reference.fixup != nullptr && !reference.fixup->symbol.empty()) return {reference.fixup->symbol.view()};
  if (!reference.target) return {};
  if (const Fixup* slot = binary.slot_at(*reference.target)) return {slot->symbol.view()};
  const Function* function = binary.function_at(*reference.target);
  if (function == nullptr) return {};
  return {function->address == *reference.target || function->is_stub ? std::string_view(function->name) : "",
          function->is_stub ? std::nullopt : reference.target};
}

}  // namespace

/// The way of one string through one function.
class StringFollower::Trail {
 public:
  Trail(StringFollower& follower, const Function& function, std::string_view text, int level)
      : follower_(follower),
        binary_(follower.binary_),
        convention_(follower.convention_),
        function_(function),
        entered_(follower.entered_.try_emplace(&function, function).first->second),
        code_(entered_.code),
        text_(text),
        level_(level) {}

  /// The instruction at `address` makes that of the string, by a move from a place of type `source`.
  void start_at(std::uint64_t address, Type source) {
    const std::size_t index = index_at(address);
    if (!has_known_effects(binary_.program.machine)) return take_next_call(index);
    const Effects effects = effects_at(index);
    if (effects.is_partial) return;
    if (effects.moves.size() != 1 || effects.moves.front().from.type != source) return note(Use::data, "is read");
    Holders holders;
    holders.places.insert({source});
    move_values(effects, holders);
    holders.places.erase({source});
    run(index + 1, std::move(holders));
    if (!usage_) note(Use::data, "is referred to");
  }

  [[nodiscard]] const std::optional<Usage>& usage() const { return usage_; }

 private:
  [[nodiscard]] std::size_t index_at(std::uint64_t address) const {
    return code_.index_at(address - function_.address);
  }

  /// It is good until the next call.
  [[nodiscard]] const Effects& effects_at(std::size_t index) const {
    // The references of one function are followed one after the other, mostly through the same instructions.
    constexpr std::size_t most_kept = 4096;
    auto& decoded = follower_.decoded_;
    const std::size_t start = code_.start(index);
    if (const auto known = decoded.find(function_.address + start); known != decoded.end()) return known->second;
    if (decoded.size() == most_kept) decoded.clear();
    return decoded[function_.address + start] =
               effects_of(binary_.program, code_.bytes(index), !code_.references(index).empty());
  }

  void note(Use use, std::string_view what, std::string key = {}) {
    if (entered_.title.empty()) entered_.title = title_of(function_);
    merge_usage(usage_, Usage{use, fmt::format("the string {} in {}", what, entered_.title), std::move(key)});
  }

  [[nodiscard]] std::string callee_title(const Callee& callee) const {
    if (callee.symbol.empty()) return callee.address ? fmt::format("{:#x}", *callee.address) : "an unknown function";
    const auto [known, is_new] = follower_.titles_.try_emplace(callee.symbol);
    if (is_new) {
      const std::string name = demangle(callee.symbol.substr(0, callee.symbol.find('@')));
      known->second = name.substr(0, name.find('('));
    }
    return known->second;
  }

  void spend(std::size_t steps) { follower_.steps_left_ -= std::min(follower_.steps_left_, steps); }

  /// Without the registers, the next call is only likely to be the one. That may raise concern, but clears no string
  /// other than the file name of an assertion.
  void take_next_call(std::size_t index) {
    for (std::size_t i = index; i < std::min(index + longest_setup, code_.size()); ++i) {
      const std::span<const Reference> references = code_.references(i);
      if (references.empty() || references.front().use != Operand::Use::call) continue;
      const Callee callee = callee_of(binary_, references);
      const LibraryFunction* known = find_library_function(callee.symbol);
      if (known == nullptr || (is_inert(known->use) && !names_source_file(text_))) break;
      return note(known->use, "is at hand for a call to " + callee_title(callee));
    }
    note(Use::data, "is referred to");
  }

  void run(std::size_t first, Holders start) {
    std::unordered_map<std::size_t, CellSet> seen;
    std::vector<std::pair<std::size_t, Holders>> ahead{{first, std::move(start)}};
    for (std::size_t steps = 0; !ahead.empty(); ++steps) {
      auto [index, holders] = std::move(ahead.back());
      ahead.pop_back();
      if (holders.places.empty() || index >= code_.size() || std::ranges::includes(seen[index], holders.places))
        continue;
      if (follower_.steps_left_ == 0) return merge_usage(usage_, unfollowed());
      if (steps > most_steps_of_a_trail || holders.places.size() > most_places)
        return note(Use::data, "is lost sight of");
      spend(1);
      for (CellSet& known = seen[index]; const Cell place : holders.places) known.insert(place);
      for (const std::size_t next : step(index, holders)) ahead.emplace_back(next, holders);
    }
    // What goes onto the stack and is never fetched is read through a pointer, as variable arguments are.
    if (std::ranges::includes(fetched_, stored_)) return;
    if (list_call_) {
      pass_to_library(*list_call_, arguments_at(*list_call_, 0));
    } else {
      note(Use::data, "is stored");
    }
  }

  /// Returns the instructions that can come next.
  llvm::SmallVector<std::size_t, 2> step(std::size_t index, Holders& holders) {
    const Effects& effects = effects_at(index);
    switch (effects.flow) {
      case Flow::next: move_values(effects, holders); return {index + 1};
      case Flow::stop: return {};
      case Flow::leave: leave(holders); return {};
      case Flow::call:
        if (call(index, holders, 0)) return {index + 1};
        return {};
      default: break;
    }
    llvm::SmallVector<std::size_t, 2> next;
    if (effects.flow == Flow::branch) next.push_back(index + 1);
    const std::span<const Reference> references = code_.references(index);
    const std::optional<std::uint64_t> target = callee_of(binary_, references).address;
    if (target && function_.contains(*target)) {
      next.push_back(index_at(*target));
    } else if (Holders after = holders; call(index, after, convention_.return_address_size)) {
      // A jump to an unknown place may be that of a `switch`.
      if (references.empty() && !after.places.empty()) note(Use::data, "is lost sight of");
      leave(after);
    }
    return next;
  }

  void leave(const Holders& holders) {
    if (!holders.has({Type::reg, convention_.result_register})) return;
    is_returned_ = true;
    if (level_ == 0) note(Use::data, "is returned");
  }

  void move_values(const Effects& effects, Holders& holders) {
    if (std::ranges::any_of(holders.places, [&](Cell place) { return is_among(place, effects.used); }))
      note(Use::data, "is read");
    holders.stack_pointer += effects.stack_before;
    const Holders before = effects.moves.empty() ? Holders() : holders;
    for (const auto& [to, from, is_conditional] : effects.moves) {
      if (!before.has(from)) {
        if (!is_conditional) holders.places.erase(before.fixed(to));
      } else if (!is_local(to)) {
        note(Use::data, "is stored");
      } else {
        fetched_.insert(before.fixed(from));
        holders.places.insert(before.fixed(to));
        if (to.type != Type::reg) stored_.insert(before.fixed(to));
      }
    }
    holders.stack_pointer += effects.stack_after;
    holders.places.erase_if([&](Cell place) { return is_among(place, effects.overwritten); });
  }

  [[nodiscard]] Known spelt_at(std::size_t index) const {
    const std::span<const Reference> references = code_.references(index);
    if (references.empty()) return {};
    const Reference& reference = references.front();
    return {.address = reference.target, .symbol = reference.fixup != nullptr ? reference.fixup->symbol.view() : ""};
  }

  /// The arguments of the call at `call`, by the straight run of instructions that leads to it. Those on the stack are
  /// the words that this run has written, from `stack_offset` up.
  std::vector<Argument> arguments_at(std::size_t call, std::int64_t stack_offset) {
    spend(longest_setup);
    std::map<Cell, Known> values;
    Holders stack;
    for (std::size_t i = call - std::min(call, longest_setup); i < call; ++i) {
      const Effects& effects = effects_at(i);
      if (effects.flow == Flow::call) {
        forget_across_call(i, values);
      } else if (effects.flow != Flow::next && effects.flow != Flow::branch) {
        values.clear();
      }
      stack.stack_pointer += effects.stack_before;
      for (const auto& [to, from, is_conditional] : effects.moves) {
        const auto source = values.find(from.type == Type::memory ? Cell{Type::reg, from.value} : stack.fixed(from));
        const Known value = is_conditional              ? Known{}
                            : from.type == Type::number ? Known{from.value}
                            : source != values.end()    ? source->second
                                                        : spelt_at(i);
        if (is_local(to)) values[stack.fixed(to)] = value;
      }
      stack.stack_pointer += effects.stack_after;
      if (effects.overwritten != 0)
        std::erase_if(values, [&](const auto& entry) { return is_among(entry.first, effects.overwritten); });
    }
    std::vector<Argument> arguments;
    arguments.reserve(convention_.argument_registers.size());
    for (const unsigned reg : convention_.argument_registers)
      arguments.push_back({{Type::reg, reg}, values[{Type::reg, reg}]});
    for (Cell place{Type::stack, convention_.first_stack_argument + stack_offset}; values.contains(stack.fixed(place));
         place.value += static_cast<std::int64_t>(binary_.program.word_size))
      arguments.push_back({place, values[stack.fixed(place)]});
    return arguments;
  }

  void forget_across_call(std::size_t index, std::map<Cell, Known>& values) const {
    const LibraryFunction* known = find_library_function(callee_of(binary_, code_.references(index)).symbol);
    // The translation of a format stands for that format.
    Known result;
    for (const unsigned reg : convention_.argument_registers) {
      if (known != nullptr && known->action == Action::returns && !format_in(result)) result = values[{Type::reg, reg}];
    }
    std::erase_if(values, [this](const auto& entry) {
      return entry.first.type == Type::stack || is_among(entry.first, ~convention_.kept_by_calls);
    });
    values[{Type::reg, convention_.result_register}] = format_in(result) ? result : Known{};
  }

  [[nodiscard]] std::optional<std::string_view> format_in(const Known& value) const {
    const std::optional<std::string_view> text = value.address ? binary_.string_at(*value.address) : std::nullopt;
    return text && text != text_ && text->find("%s") != std::string_view::npos ? text : std::nullopt;
  }

  /// The format beside a string says what that is, as in `built on %s`.
  [[nodiscard]] std::string key_from(const std::vector<Argument>& arguments) const {
    for (const Argument& argument : arguments) {
      std::string key(format_in(argument.value).value_or("").substr(0, longest_key));
      std::ranges::replace_if(key, [](char c) { return c == '/' || c == '\n'; }, ' ');
      if (!key.empty()) return key;
    }
    return {};
  }

  [[nodiscard]] bool is_standard_error(const Known& value) const {
    const std::string name = value.address ? binary_.name_of(*value.address) : std::string(value.symbol);
    const std::string_view plain = std::string_view(name).substr(0, name.find('@'));
    return plain == "stderr" || plain == "___stderrp" || plain == "std::cerr" || plain == "_ZSt4cerr";
  }

  void pass_to_library(std::size_t index, const std::vector<Argument>& arguments) {
    const Callee callee = callee_of(binary_, code_.references(index));
    const LibraryFunction& known = *find_library_function(callee.symbol);
    Use use = known.use;
    // Another program may read the output, so only what is meant for people counts as a log.
    if (known.action == Action::prints) {
      const auto taken = std::span(arguments).first(std::min({known.arguments, arguments.size(), std::size_t{4}}));
      if (std::ranges::any_of(taken, [this](const Argument& a) { return is_standard_error(a.value); }) ||
          holds_compilers_date(text_))
        use = Use::log;
      if (names_source_file(text_)) use = Use::record;
    }
    note(use, "is passed to " + callee_title(callee), key_from(arguments));
  }

  /// Tells whether the string is returned.
  bool pass_to_own_function(const Callee& callee, Holders holders, const std::string& key) {
    if (!sort_) sort_ = sort_of(text_);
    const Handover handover{*callee.address, level_, holders.places, holders.stack_pointer, *sort_};
    auto known = follower_.fates_.find(handover);
    if (known == follower_.fates_.end()) {
      Trail inner(follower_, scanned_function_at(binary_, *callee.address), text_, level_ + 1);
      inner.sort_ = sort_;
      for (const Cell place : holders.places) {
        if (place.type != Type::reg) inner.stored_.insert(place);
      }
      inner.run(inner.index_at(*callee.address), std::move(holders));
      known = follower_.fates_.emplace(handover, Fate{inner.usage_, inner.is_returned_}).first;
    }
    std::optional<Usage> usage = known->second.usage;
    if (usage) merge_usage(usage, Usage{Use::comment, "", key});
    merge_usage(usage_, usage);
    return known->second.is_returned;
  }

  /// `__FILE__, __LINE__`: the name of a source file, and a line number in the next argument.
  [[nodiscard]] bool is_source_position(const std::vector<Argument>& arguments, const Holders& holders) const {
    constexpr std::int64_t most_lines = 1'000'000;
    const auto is_pair = [&](const Argument& file, const Argument& line) {
      return holders.has(file.place) && line.value.number > 2 && line.value.number < most_lines;
    };
    return names_source_file(text_) && std::ranges::adjacent_find(arguments, is_pair) != arguments.end();
  }

  /// Tells whether the call can return.
  bool call(std::size_t index, Holders& holders, std::int64_t stack_offset) {
    const Callee callee = callee_of(binary_, code_.references(index));
    const LibraryFunction* known = find_library_function(callee.symbol);
    if (known != nullptr && known->takes_va_list && (!list_call_ || known->action != Action::prints))
      list_call_ = index;
    const bool may_pass = std::ranges::any_of(holders.places, [this](Cell place) {
      return place.type == Type::stack ||
             (place.type == Type::reg && std::ranges::count(convention_.argument_registers, place.value) != 0);
    });
    const std::vector<Argument> arguments = may_pass ? arguments_at(index, stack_offset) : std::vector<Argument>();
    Holders passed{.stack_pointer = stack_offset - convention_.return_address_size};
    for (std::size_t i = 0; i < arguments.size() && (known == nullptr || i < known->arguments); ++i) {
      if (!holders.has(arguments[i].place)) continue;
      passed.places.insert(arguments[i].place);
      fetched_.insert(holders.fixed(arguments[i].place));
    }

    bool is_returned = false;
    if (passed.places.empty() || (known != nullptr && known->action == Action::only_reads)) {
    } else if (known != nullptr && known->action == Action::returns) {
      is_returned = true;
    } else if (known != nullptr) {
      pass_to_library(index, arguments);
    } else if (is_source_position(arguments, holders)) {
      note(Use::record, "is passed with a line number to " + callee_title(callee));
    } else if (callee.address && level_ < most_levels) {
      is_returned = pass_to_own_function(callee, std::move(passed), key_from(arguments));
    } else {
      note(Use::data, "is passed to " + callee_title(callee), key_from(arguments));
    }
    holders.places.erase_if([this](Cell place) { return is_among(place, ~convention_.kept_by_calls); });
    if (is_returned) holders.places.insert({Type::reg, convention_.result_register});
    return !never_returns(callee.symbol);
  }

  StringFollower& follower_;
  Binary& binary_;
  const CallingConvention& convention_;
  const Function& function_;
  Entered& entered_;
  const Instructions& code_;
  std::string_view text_;
  std::optional<std::string_view> sort_;  ///< of `text_`, once that is needed
  int level_;
  std::optional<Usage> usage_;
  bool is_returned_ = false;
  CellSet stored_;
  CellSet fetched_;
  std::optional<std::size_t> list_call_;  ///< to a function that takes a va_list
};

void merge_usage(std::optional<Usage>& into, const std::optional<Usage>& other) {
  if (!other) return;
  std::string key = into ? into->key : "";
  if (key.size() < longest_key && key.find(other->key) == std::string::npos)
    key += (key.empty() ? "" : " ") + other->key;
  if (!into || into->use < other->use) into = other;
  into->key = std::move(key);
}

bool names_source_file(std::string_view text) {
  static const Regex name(
      R"(^[^\s%]+\.(c|cc|cpp|cxx|c\+\+|C|h|hh|hpp|hxx|tcc|inl|ipp|cu|m|mm|rs|y|l|vala|f90|F90)($|:))");
  return name.found_in(text);
}

bool holds_compilers_date(std::string_view text) {
  static const Regex date(
      R"(\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) [ 123]\d (\d\d:\d\d:\d\d )?\d{4}\b|^\d\d:\d\d:\d\d$)");
  return date.found_in(text);
}

std::optional<Usage> StringFollower::follow(std::uint64_t address, std::string_view text, bool through_pointer) {
  if (steps_left_ == 0) return unfollowed();
  const Function& function = scanned_function_at(binary_, address);
  Trail trail(*this, function, text, 0);
  trail.start_at(address, through_pointer ? Type::pointee : Type::address);
  return trail.usage();
}

}  // namespace diffcause
