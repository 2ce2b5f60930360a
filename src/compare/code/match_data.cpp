#include "compare/code/match_data.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "diff/byte_diff.h"
#include "io/text.h"

namespace diffcause {
namespace {

using Role = LoadedSection::Role;
using Anchor = std::pair<std::uint64_t, std::uint64_t>;

// Each round follows pointers one step further from the code.
constexpr int most_rounds = 4;
constexpr std::size_t symbol_votes = 1'000'000;
constexpr std::size_t most_string_searches = 1000;

/// One side of a data section, in two forms that do not change when things move.
struct Contents {
  const LoadedSection& section;
  Bytes cleared;  ///< with zeros for pointers
  Bytes tagged;   ///< with a hash of what each pointer leads to, so that tables of pointers can be lined up

  [[nodiscard]] Bytes part(const Bytes& form, std::uint64_t address, std::uint64_t size) const {
    return form.clamp(address - section.address, size);
  }
};

std::size_t tag_of(const Binary& binary, const Fixup& pointer, bool on_left) {
  std::string_view text = pointer.symbol;
  if (const Function* function = pointer.target && text.empty() ? binary.function_at(*pointer.target) : nullptr) {
    const Function* on_left_side = on_left ? function : function->partner;
    return on_left_side != nullptr ? on_left_side->address * 0x9e3779b97f4a7c15 >> 32U : 0;
  }
  if (pointer.target && text.empty()) text = binary.string_at(*pointer.target).value_or("");
  return std::hash<std::string_view>()(text.size() > 3 ? text : "");
}

Contents contents_of(const Binary& binary, const LoadedSection& section, bool on_left) {
  const std::span<const Fixup> pointers = fixups_in(binary.pointers, section.address, section.end());
  if (pointers.empty() || section.bytes.empty()) return {section, section.bytes, section.bytes};
  std::string cleared(section.bytes.view());
  std::string tagged = cleared;
  for (const Fixup& pointer : pointers) {
    const std::size_t start = pointer.address - section.address;
    const std::size_t tag = tag_of(binary, pointer, on_left);
    for (std::size_t i = 0; i < std::max<std::size_t>(pointer.size, 4) && start + i < cleared.size(); ++i) {
      if (i < pointer.size) cleared[start + i] = '\0';
      tagged[start + i] = static_cast<char>(tag >> 8 * i);
    }
  }
  return {section, Bytes(std::move(cleared)), Bytes(std::move(tagged))};
}

/// How much padding can stand before `end`. In another order, even a section can end with some.
std::uint64_t most_padding(const LoadedSection& section, std::uint64_t end, bool is_reordered) {
  const bool may_end_padded = is_reordered && section.alignment != 0 && end % section.alignment == 0;
  return end == section.end() && !may_end_padded
             ? 0
             : std::min(std::max<std::uint64_t>(section.alignment, 1), end & -end) - 1;
}

class SectionMatch {
 public:
  SectionMatch(const Correspondence& places, const LoadedSection& left, const LoadedSection& right, bool is_reordered,
               const Deadline& deadline)
      : places_(places),
        left_(contents_of(places.left, left, true)),
        right_(contents_of(places.right, right, false)),
        deadline_(deadline),
        is_reordered_(is_reordered),
        bytes_differ_(left_.cleared != right_.cleared) {
    const auto keeps_size = [](const Edit& edit) { return edit.left.size() == edit.right.size(); };
    moved_whole_ = !is_reordered && left.size == right.size &&
                   std::ranges::all_of(diff_bytes(left_.cleared, right_.cleared, deadline).edits, keeps_size);
  }

  [[nodiscard]] bool moved_whole() const { return moved_whole_; }

  /// Tells whether the vote is for something new.
  bool vote(std::uint64_t a, std::uint64_t b, std::size_t weight) {
    if ((moved_whole_ && !bytes_differ_) || b < right_.section.address || b >= right_.section.end()) return false;
    const auto [entry, is_new] = votes_.try_emplace({a, b}, 0);
    if (weight == symbol_votes || (is_new ? looks_alike(a, b) : entry->second > 0)) entry->second += weight;
    // A short shift can pass for an edit in place, until something is found again at its new address.
    if (entry->second > 0 && a - left_.section.address != b - right_.section.address) moved_whole_ = false;
    return is_new && entry->second > 0 && !moved_whole_;
  }

  /// Cuts the section at the anchors with the most votes, and compares the pieces.
  void match(std::vector<Run>& runs, std::vector<ChangedPiece>& changed) const {
    std::vector<std::pair<std::size_t, Anchor>> ranked;
    for (const auto& [anchor, count] : votes_) {
      if (count > 0 && !moved_whole_) ranked.emplace_back(count, anchor);
    }
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::size_t, Anchor>::first);
    std::map<std::uint64_t, std::uint64_t> anchors{{left_.section.end(), right_.section.end()}};
    std::set<std::uint64_t> right_cuts{right_.section.end()};
    for (const auto& [count, anchor] : ranked) {
      if (!right_cuts.contains(anchor.second) && anchors.insert(anchor).second) right_cuts.insert(anchor.second);
    }

    match_piece({left_.section.address, right_.section.address}, {anchors.begin()->first, *right_cuts.begin()}, runs,
                changed);
    for (auto anchor = anchors.begin(); std::next(anchor) != anchors.end(); ++anchor) {
      match_piece({anchor->first, anchor->second}, {std::next(anchor)->first, *right_cuts.upper_bound(anchor->second)},
                  runs, changed);
    }
    add_doubts(anchors, changed);
  }

 private:
  /// Zeros without a symbol are known only by who refers to them. If the room before and after such a place both
  /// changed, then the padding did, or else the reference now leads to another variable.
  void add_doubts(const std::map<std::uint64_t, std::uint64_t>& anchors, std::vector<ChangedPiece>& changed) const {
    for (auto anchor = anchors.begin(); anchors.size() > 2 && std::next(anchor, 2) != anchors.end(); ++anchor) {
      const auto [before, place, after] = std::tuple(*anchor, *std::next(anchor), *std::next(anchor, 2));
      const Sides<std::uint64_t> size{after.first - place.first, after.second - place.second};
      const auto growth = static_cast<std::int64_t>(size.right - size.left);
      const auto growth_before = static_cast<std::int64_t>(place.second - before.second - (place.first - before.first));
      const auto is_padding = [this](std::int64_t amount) {
        return amount != 0 && static_cast<std::uint64_t>(std::abs(amount)) < left_.section.alignment;
      };
      if (is_padding(growth) && is_padding(growth_before) && (growth < 0) != (growth_before < 0) &&
          (places_.left.object_at(place.first) == nullptr || places_.right.object_at(place.second) == nullptr) &&
          left_.part(left_.tagged, place.first, size.left).all_zero() &&
          right_.part(right_.tagged, place.second, size.right).all_zero()) {
        changed.push_back({left_.section.name,
                           {place.first, place.second},
                           size,
                           {},
                           "a reference moved among zeros, and no symbol says that it leads to the same variable"});
      }
    }
  }

  /// Whether two pieces differ only in the zeros that align a string to which nothing refers, such as an SCCS id.
  [[nodiscard]] bool is_padded_string(Sides<std::uint64_t> start, const Sides<Bytes>& bytes) const {
    const std::string_view left = trim_end(bytes.left.view(), {"\0", 1});
    const std::string_view right = trim_end(bytes.right.view(), {"\0", 1});
    const Sides<std::size_t> at{left.rfind('\0') + 1, right.rfind('\0') + 1};
    const std::uint64_t addresses = (start.left + at.left) | (start.right + at.right) | left_.section.alignment;
    const std::uint64_t alignment = addresses & -addresses;
    const std::string_view text = left.substr(at.left);
    return at.left != at.right && std::max(at.left, at.right) - std::min(at.left, at.right) < alignment &&
           text.size() > 3 && text == right.substr(at.right) && places_.left.string_at(start.left + at.left) == text &&
           trim_end(left.substr(0, at.left), {"\0", 1}) == trim_end(right.substr(0, at.right), {"\0", 1}) &&
           std::max(bytes.left.size() - left.size(), bytes.right.size() - right.size()) <= left_.section.alignment;
  }

  /// Whether one object can be at both places. If not, the reference itself has changed.
  bool looks_alike(std::uint64_t a, std::uint64_t b) {
    // Another element of one array looks just the same, if both are zero.
    const Landmark* left_object = places_.left.object_at(a);
    const Landmark* right_object = places_.right.object_at(b);
    if (left_object != nullptr && right_object != nullptr && left_object->size == right_object->size &&
        a - left_object->address != b - right_object->address)
      return false;
    const auto left_text = places_.left.string_at(a);
    const auto right_text = places_.right.string_at(b);
    const bool are_strings = left_text && right_text;
    if (are_strings && (places_.left.is_inside_string(a) || places_.right.is_inside_string(b))) return false;
    if (!are_strings) return left_.part(left_.cleared, a, 4) == right_.part(right_.cleared, b, 4);
    if (left_text == right_text) return true;
    // A string that was edited is found on its own side only.
    const auto lacks = [this](const Contents& contents, std::string_view text) {
      deadline_.check();
      const std::string_view all = contents.section.bytes.view();
      return memmem(all.data(), all.size(), std::string(text).c_str(), text.size() + 1) == nullptr;
    };
    return ++string_searches_ <= most_string_searches && lacks(right_, *left_text) && lacks(left_, *right_text);
  }

  void match_piece(Sides<std::uint64_t> start, Sides<std::uint64_t> end, std::vector<Run>& runs,
                   std::vector<ChangedPiece>& changed) const {
    deadline_.check();
    const Sides<std::uint64_t> size{end.left - start.left, end.right - start.right};
    const std::uint64_t shared = std::min(size.left, size.right);
    const Sides<Bytes> bytes{left_.part(left_.cleared, start.left, size.left),
                             right_.part(right_.cleared, start.right, size.right)};
    const bool excess_is_padding = size.left - shared <= most_padding(left_.section, end.left, is_reordered_) &&
                                   size.right - shared <= most_padding(right_.section, end.right, is_reordered_) &&
                                   bytes.left.clamp(shared, size.left).all_zero() &&
                                   bytes.right.clamp(shared, size.right).all_zero();
    const bool is_equal = excess_is_padding && bytes.left.clamp(0, shared) == bytes.right.clamp(0, shared);
    if (!is_equal && !is_padded_string(start, bytes)) changed.push_back({left_.section.name, start, size, bytes});
    if (is_equal || moved_whole_ || bytes.left.empty() || bytes.right.empty()) {
      add_runs({}, start, shared, runs);
      return;
    }
    // The start of the piece corresponds, whatever the bytes suggest.
    add_runs({}, start, 1, runs);
    const ByteDiff diff = diff_bytes(left_.part(left_.tagged, start.left + 1, size.left - 1),
                                     right_.part(right_.tagged, start.right + 1, size.right - 1), deadline_);
    add_runs(diff.edits, {start.left + 1, start.right + 1}, size.left - 1, runs);
  }

  const Correspondence& places_;
  Contents left_;
  Contents right_;
  const Deadline& deadline_;
  bool is_reordered_;
  bool bytes_differ_;
  bool moved_whole_ = false;
  std::map<Anchor, std::size_t> votes_;
  std::size_t string_searches_ = 0;
};

class DataMatch {
 public:
  DataMatch(Correspondence& places, bool functions_reordered, const Deadline& deadline) : places_(places) {
    for (const auto [left, right] : places.sections()) {
      if (left != nullptr && right != nullptr && left->role == Role::data && right->role == Role::data) {
        matches_.try_emplace(left, places, *left, *right, functions_reordered, deadline);
        continue;
      }
      if (left != nullptr && right != nullptr && left->role == right->role && left->role != Role::code) {
        fixed_runs_.push_back({left->address, right->address, std::min(left->size, right->size)});
      }
      if (left != nullptr && left->role == Role::data)
        unpaired_.push_back({left->name, {left->address, 0}, {left->size, 0}, {left->bytes, {}}});
      if (right != nullptr && right->role == Role::data)
        unpaired_.push_back({right->name, {0, right->address}, {0, right->size}, {{}, right->bytes}});
    }
  }

  std::vector<ChangedPiece> run(const std::vector<Run>& code_runs) {
    fixed_runs_.insert(fixed_runs_.end(), code_runs.begin(), code_runs.end());
    vote_by_symbols();
    vote_by_code();
    std::vector<ChangedPiece> changed;
    for (int round = 1;; ++round) {
      std::vector<Run> runs = fixed_runs_;
      changed = unpaired_;
      for (const auto& [section, match] : matches_) {
        if (!match.moved_whole()) places_.allow_merged_strings(*section);
        match.match(runs, changed);
      }
      places_.set_runs(std::move(runs));
      if (round == most_rounds || !vote_by_pointers()) return changed;
    }
  }

 private:
  bool vote(std::optional<std::uint64_t> a, std::optional<std::uint64_t> b, std::size_t weight = 1) {
    if (!a || !b) return false;
    const Fixup* left_slot = places_.left.slot_at(*a);
    const Fixup* right_slot = left_slot != nullptr ? places_.right.slot_at(*b) : nullptr;
    if (right_slot != nullptr && left_slot->target && right_slot->target) {
      a = left_slot->target;
      b = right_slot->target;
    }
    const auto found = matches_.find(places_.left.program.section_at(*a));
    return found != matches_.end() && found->second.vote(*a, *b, weight);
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
      if (at.left.size() == 1 && at.right.size() == 1) vote(*at.left.begin(), *at.right.begin(), symbol_votes);
    }
  }

  void vote_by_code() {
    for (const Function& function : places_.left.functions) {
      const Function* partner = function.partner;
      if (partner == nullptr || function.shape != partner->shape ||
          function.references.size() != partner->references.size())
        continue;
      for (std::size_t i = 0; i < function.references.size(); ++i) {
        if (function.references[i].use == Operand::Use::data)
          vote(function.references[i].target, partner->references[i].target);
      }
    }
    vote_by_rows();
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
    for (const Fixup& pointer : places_.left.pointers) {
      const std::optional<std::uint64_t> place = pointer.target && places_.left.slot_at(pointer.address) == nullptr
                                                     ? places_.map(pointer.address)
                                                     : std::nullopt;
      if (!place) continue;
      const std::span<const Fixup> others = fixups_in(places_.right.pointers, *place, *place + 1);
      if (!others.empty() && pointer.type != string_length)
        any_new = vote(pointer.target, others.front().target) || any_new;
    }
    return any_new;
  }

  Correspondence& places_;
  std::map<const LoadedSection*, SectionMatch> matches_;  ///< by the left section, and so by address
  std::vector<Run> fixed_runs_;
  std::vector<ChangedPiece> unpaired_;
};

}  // namespace

std::vector<ChangedPiece> match_data(Correspondence& places, const std::vector<Run>& code_runs,
                                     bool functions_reordered, const Deadline& deadline) {
  return DataMatch(places, functions_reordered, deadline).run(code_runs);
}

}  // namespace diffcause
