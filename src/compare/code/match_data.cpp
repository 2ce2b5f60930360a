#include "compare/code/match_data.h"

#include <algorithm>
#include <unordered_map>

#include "compare/code/guesses.h"
#include "compare/code/match_code.h"
#include "compare/code/open_memory.h"
#include "compare/code/section_match.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

using Role = LoadedSection::Role;

// Each round follows pointers one step further from the code.
constexpr int most_rounds = 4;
constexpr std::size_t shortest_telling_string = 4;

class DataMatch {
 public:
  DataMatch(Correspondence& places, bool functions_reordered, const Deadline& deadline) : places_(places) {
    for (const auto [left, right] : places.sections()) {
      if (left != nullptr && right != nullptr && left->role == Role::data && right->role == Role::data) {
        matches_.try_emplace(left, places, *left, *right, functions_reordered, deadline);
        continue;
      }
      if (left != nullptr && right != nullptr && left->role == right->role && left->role != Role::code &&
          left->role != Role::open) {
        fixed_runs_.push_back({left->address, right->address, std::min(left->size, right->size)});
      }
      if (left != nullptr && left->role == Role::data)
        unpaired_.push_back({left->name, {left->address, 0}, {left->size, 0}, {left->bytes, {}}});
      if (right != nullptr && right->role == Role::data)
        unpaired_.push_back({right->name, {0, right->address}, {0, right->size}, {{}, right->bytes}});
    }
  }

  void take_first_votes(const std::vector<SizedString>& strings) {
    for (const SizedString& string : strings) add_string(string);
    vote_by_symbols();
    vote_by_code();
  }

  std::vector<ChangedPiece> run(const std::vector<Run>& code_runs) {
    fixed_runs_.insert(fixed_runs_.end(), code_runs.begin(), code_runs.end());
    DataFindings open;
    match_open_memory(places_, open);
    fixed_runs_.insert(fixed_runs_.end(), open.runs.begin(), open.runs.end());
    unpaired_.insert(unpaired_.end(), open.changed.begin(), open.changed.end());
    std::vector<SectionMatch*> sections;
    sections.reserve(matches_.size());
    for (auto& [section, match] : matches_) sections.push_back(&match);
    for (int round = 1;; ++round) {
      for_each_index(sections.size(), [&sections](std::size_t i) { sections[i]->match(); });
      std::vector<Run> runs = fixed_runs_;
      std::set<AddressPair> replaced = open.replaced;
      for (const auto& [section, match] : matches_) {
        if (!match.moved_whole()) places_.allow_merged_strings(*section);
        runs.insert(runs.end(), match.findings().runs.begin(), match.findings().runs.end());
        replaced.insert(match.findings().replaced.begin(), match.findings().replaced.end());
      }
      places_.set_runs(std::move(runs), std::move(replaced));
      if (round == most_rounds || !vote_by_pointers()) break;
    }
    std::vector<ChangedPiece> changed = std::move(unpaired_);
    for (const SectionMatch* match : sections)
      changed.insert(changed.end(), match->findings().changed.begin(), match->findings().changed.end());
    return changed;
  }

 private:
  /// The match of the section that has `a` on the left and `b` on the right.
  SectionMatch* match_at(std::uint64_t a, std::uint64_t b) {
    const auto found = matches_.find(places_.left.program.section_at(a));
    return found != matches_.end() && found->second.has_on_right(b) ? &found->second : nullptr;
  }

  void add_string(const SizedString& string) {
    if (SectionMatch* match = match_at(string.address.left, string.address.right)) return match->add_string(string);
    // Whatever excuses a length must be reported.
    const Sides<const LoadedSection*> homes{places_.left.program.section_at(string.address.left),
                                            places_.right.program.section_at(string.address.right)};
    unpaired_.push_back({homes.left->name,
                         string.address,
                         string.size,
                         {homes.left->bytes.slice(string.address.left - homes.left->address, string.size.left),
                          homes.right->bytes.slice(string.address.right - homes.right->address, string.size.right)},
                         "",
                         ChangedPiece::Form::sized_string});
  }

  bool vote(std::optional<std::uint64_t> a, std::optional<std::uint64_t> b, std::size_t weight = 1) {
    if (!a || !b) return false;
    const Fixup* left_slot = places_.left.slot_at(*a);
    const Fixup* right_slot = left_slot != nullptr ? places_.right.slot_at(*b) : nullptr;
    if (right_slot != nullptr && left_slot->target && right_slot->target) {
      a = left_slot->target;
      b = right_slot->target;
    }
    SectionMatch* match = match_at(*a, *b);
    return match != nullptr && match->vote(*a, *b, weight);
  }

  bool vote_by_guess(std::optional<std::uint64_t> a, std::optional<std::uint64_t> b) {
    return a && b && tells_of_object(places_, *a, *b) && vote(a, b);
  }

  void vote_by_symbols() {
    std::unordered_map<std::string_view, Sides<std::set<std::uint64_t>>> objects;
    const auto is_object = [](const Landmark& landmark) { return !landmark.name.empty() && landmark.size != 0; };
    for (const Landmark& landmark : places_.left.details.landmarks) {
      if (is_object(landmark)) objects[landmark.name].left.insert(landmark.address);
    }
    for (const Landmark& landmark : places_.right.details.landmarks) {
      if (is_object(landmark)) objects[landmark.name].right.insert(landmark.address);
    }
    for (const auto& [name, at] : objects) {
      if (at.left.size() == 1 && at.right.size() == 1) vote(*at.left.begin(), *at.right.begin(), SectionMatch::sure);
    }
  }

  void vote_by_code() {
    for (const Function& function : places_.left.functions) {
      const Function* partner = function.partner;
      if (partner != nullptr && !function.is_shaped_like_partner) vote_by_strings(function, *partner);
      if (!function.is_shaped_like_partner || function.references.size() != partner->references.size()) continue;
      for (std::size_t i = 0; i < function.references.size(); ++i) {
        const Operand::Use use = function.references[i].use;
        if (use == Operand::Use::data) vote(function.references[i].target, partner->references[i].target);
        if (use == Operand::Use::guess) vote_by_guess(function.references[i].target, partner->references[i].target);
      }
    }
    vote_by_rows();
  }

  /// A function that was edited, or compiled anew, most often still uses its strings in the same order.
  void vote_by_strings(const Function& left, const Function& right) {
    const auto strings_of = [](const Binary& binary, const Function& function) {
      std::vector<std::uint64_t> addresses;
      for (const Reference& reference : function.references.all()) {
        if (reference.use == Operand::Use::data && reference.target &&
            binary.string_at(*reference.target).value_or("").size() >= shortest_telling_string)
          addresses.push_back(*reference.target);
      }
      return addresses;
    };
    const Sides<std::vector<std::uint64_t>> strings{strings_of(places_.left, left), strings_of(places_.right, right)};
    for (std::size_t i = 0; strings.left.size() == strings.right.size() && i < strings.left.size(); ++i)
      vote(strings.left[i], strings.right[i]);
  }

  /// An unwind entry leads from a function to its table of exception handlers.
  void vote_by_rows() {
    std::unordered_map<std::uint64_t, const AddressTable::Row*> on_right;
    const auto for_each_link = [](const Binary& binary, const auto& visit) {
      for (const AddressTable& table : binary.details.tables) {
        for (const AddressTable::Row& row : table.rows) {
          if (row.only_dependent && row.addresses.size() > 1) visit(row);
        }
      }
    };
    for_each_link(places_.right, [&](const AddressTable::Row& row) { on_right[row.addresses.front()] = &row; });
    for_each_link(places_.left, [&](const AddressTable::Row& row) {
      const Function* function = places_.left.function_at(row.addresses.front());
      if (function == nullptr || function->partner == nullptr || !on_right.contains(function->partner->address)) return;
      const std::vector<std::uint64_t>& others = on_right[function->partner->address]->addresses;
      for (std::size_t i = 1; i < std::min(row.addresses.size(), others.size()); ++i) vote(row.addresses[i], others[i]);
    });
  }

  bool vote_by_pointers() {
    bool any_new = false;
    std::map<SectionMatch*, std::vector<AddressPair>> lengths;
    for (const Fixup& pointer : places_.left.pointers) {
      // Most lead to code, and tell nothing of where data went.
      const LoadedSection* pointee = pointer.target ? places_.left.program.section_at(*pointer.target) : nullptr;
      if (pointee == nullptr || pointee->role == Role::code || places_.left.slot_at(pointer.address) != nullptr)
        continue;
      const std::optional<std::uint64_t> place = places_.map(pointer.address);
      if (!place) continue;
      const std::span<const Pointer> others = places_.right.pointers_in(*place, *place + 1);
      if (others.empty()) continue;
      if (const std::optional<AddressPair> length = take_length(pointer, others.front()))
        lengths[match_at(length->first, length->second)].push_back(*length);
      const std::optional<std::uint64_t>& other = others.front().get().target;
      any_new =
          (pointer.type == guessed_pointer ? vote_by_guess(pointer.target, other) : vote(pointer.target, other)) ||
          any_new;
    }
    for (const auto& [match, words] : lengths) match->excuse_lengths(words);
    return any_new || !lengths.empty();
  }

  /// Where the lengths of a changed string stand beside two pointers to it, unless that is known already.
  std::optional<AddressPair> take_length(const Fixup& a, const Fixup& b) {
    const std::uint64_t word = places_.left.program.word_size;
    for (const std::uint64_t distance : {word, -word}) {
      const AddressPair at{a.address + distance, b.address + distance};
      const std::optional<std::uint64_t> left = places_.left.program.number_at(at.first, word);
      const std::optional<std::uint64_t> right = places_.right.program.number_at(at.second, word);
      if (!left || !right || left == right || !b.target || lengths_.contains(at) ||
          match_at(at.first, at.second) == nullptr || !places_.left.pointers_in(at.first, at.first + word).empty() ||
          !places_.right.pointers_in(at.second, at.second + word).empty())
        continue;
      if (const auto string = as_sized_string(places_.left, places_.right, {*a.target, *b.target}, {*left, *right})) {
        add_string(*string);
        lengths_.insert(at);
        return at;
      }
    }
    return std::nullopt;
  }

  Correspondence& places_;
  std::map<const LoadedSection*, SectionMatch> matches_;  ///< by the left section, and so by address
  std::vector<Run> fixed_runs_;
  std::vector<ChangedPiece> unpaired_;
  std::set<AddressPair> lengths_;
};

}  // namespace

std::vector<ChangedPiece> match_program(Correspondence& places, const std::vector<SizedString>& strings,
                                        bool functions_reordered, const Deadline& deadline) {
  std::optional<DataMatch> data;
  std::vector<Run> code_runs;
  run_both([&] { data.emplace(places, functions_reordered, deadline).take_first_votes(strings); },
           [&] { code_runs = match_code(places.left, places.right, deadline); });
  return data.value().run(code_runs);
}

}  // namespace diffcause
