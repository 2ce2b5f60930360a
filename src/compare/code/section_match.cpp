#include "compare/code/section_match.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <iterator>
#include <utility>

#include "compare/code/string_walk.h"
#include "diff/byte_diff.h"
#include "io/tasks.h"
#include "io/text.h"

namespace diffcause {
namespace {

using Contents = SectionMatch::Contents;

constexpr std::size_t most_string_searches = 1000;

/// No layout of a program makes these collide, as it could a sum.
std::uint64_t hash_of(std::uint64_t address, std::uint64_t other = 0) {
  const std::array words{address, other};
  return XXH3_64bits(words.data(), sizeof words);
}

std::size_t tag_of(const Binary& binary, const Fixup& pointer, bool on_left) {
  std::string_view text = pointer.symbol.view();
  if (const Function* function = pointer.target && text.empty() ? binary.function_at(*pointer.target) : nullptr) {
    const Function* on_left_side = on_left ? function : function->partner;
    return on_left_side != nullptr ? on_left_side->address * 0x9e3779b97f4a7c15 >> 32U : 0;
  }
  if (pointer.target && text.empty()) text = binary.string_at(*pointer.target).value_or("");
  return std::hash<std::string_view>()(text.size() > 3 ? text : "");
}

/// The cleared bytes at `address`, with each pointer as something that is neither padding nor text.
std::string with_pointers_marked(const Binary& binary, std::uint64_t address, const Bytes& cleared) {
  std::string bytes(cleared.view());
  for (const Fixup& pointer : binary.pointers_in(address, address + bytes.size())) {
    const std::size_t size = std::min<std::size_t>(pointer.size, address + bytes.size() - pointer.address);
    bytes.replace(pointer.address - address, size, size, '\1');
  }
  return bytes;
}

/// How many zeros a piece starts with, if it starts with a blank object.
std::uint64_t blank_size(const Binary& binary, const Contents& contents, std::uint64_t start, std::uint64_t end) {
  const Landmark* object = binary.object_at(start);
  if (object == nullptr || !object->is_blank || object->address != start) return 0;
  const Bytes bytes = contents.section.bytes.clamp(start - contents.section.address, end - start);
  return std::min(bytes.view().find_first_not_of('\0'), bytes.size());
}

/// How much padding can stand before `end`. In another order, even a section can end with some.
std::uint64_t most_padding(const LoadedSection& section, std::uint64_t end, bool is_reordered) {
  const bool may_end_padded = is_reordered && section.alignment != 0 && end % section.alignment == 0;
  return end == section.end() && !may_end_padded
             ? 0
             : std::min(std::max<std::uint64_t>(section.alignment, 1), end & -end) - 1;
}

/// Whether `address` lies in one of the strings that are given by their starts and ends, but not at its start.
bool cuts_through(const std::map<std::uint64_t, std::uint64_t>& strings, std::uint64_t address) {
  const auto next = strings.lower_bound(address);
  return next != strings.begin() && address < std::prev(next)->second;
}

}  // namespace

Contents::Contents(const Binary& side, const LoadedSection& own, bool is_left)
    : binary(side), section(own), on_left(is_left), all_cleared(own.bytes) {
  const std::span<const Pointer> pointers = binary.pointers_in(section.address, section.end());
  const auto is_stored = [](const Fixup& pointer) { return pointer.size != 0; };
  if (section.bytes.empty() || std::ranges::none_of(pointers, is_stored)) return;
  std::string bytes(section.bytes.view());
  for (const Fixup& pointer : pointers) {
    const std::span<char> rest = std::span(bytes).subspan(pointer.address - section.address);
    std::ranges::fill(rest.first(std::min<std::size_t>(pointer.size, rest.size())), '\0');
  }
  all_cleared = Bytes(std::move(bytes));
}

Bytes Contents::tagged(std::uint64_t address, std::uint64_t size) const {
  Bytes plain = section.bytes.clamp(address - section.address, size);
  const std::uint64_t first = address - std::min<std::uint64_t>(address - section.address, sizeof(std::uint64_t));
  const std::span<const Pointer> pointers = binary.pointers_in(first, address + plain.size());
  if (pointers.empty()) return plain;
  std::string bytes(plain.view());
  for (const Fixup& pointer : pointers) {
    const std::size_t tag = tag_of(binary, pointer, on_left);
    for (std::size_t i = 0; i < std::max<std::size_t>(pointer.size, 4); ++i) {
      if (const std::uint64_t at = pointer.address + i - address; at < bytes.size())
        bytes[at] = static_cast<char>(tag >> 8 * i);
    }
  }
  return Bytes(std::move(bytes));
}

SectionMatch::SectionMatch(const Correspondence& places, const LoadedSection& left, const LoadedSection& right,
                           bool is_reordered, const Deadline& deadline)
    : places_(places),
      left_(places.left, left, true),
      right_(places.right, right, false),
      deadline_(deadline),
      is_reordered_(is_reordered),
      bytes_differ_(left_.all_cleared != right_.all_cleared) {
  const auto keeps_size = [](const Edit& edit) { return edit.left.size() == edit.right.size(); };
  moved_whole_ = !is_reordered && left.size == right.size &&
                 std::ranges::all_of(diff_bytes(left_.all_cleared, right_.all_cleared, deadline).edits, keeps_size);
}

bool SectionMatch::vote(std::uint64_t a, std::uint64_t b, std::size_t weight) {
  if (moved_whole_ && !bytes_differ_) return false;
  const AddressPair anchor{a, b};
  const std::size_t number =
      vote_numbers_.add(hash_of(a, b), [&](std::size_t known) { return votes_[known].anchor == anchor; });
  const bool is_new = number == votes_.size();
  std::size_t& count = (is_new ? votes_.emplace_back(Vote{anchor}) : votes_[number]).count;
  has_news_ = true;
  if (weight == sure || (is_new ? looks_alike(a, b) : count > 0)) count += weight;
  // A short shift can pass for an edit in place, until something is found again at its new address.
  if (count > 0 && a - left_.section.address != b - right_.section.address) moved_whole_ = false;
  return is_new && count > 0 && !moved_whole_;
}

void SectionMatch::add_string(const SizedString& string) {
  has_news_ = true;
  vote(string.address.left, string.address.right, sure);
  sized_[{string.address.left, string.address.right}].emplace(string.size.left, string.size.right);
}

void SectionMatch::excuse_lengths(const std::vector<AddressPair>& words) {
  has_news_ = true;
  std::string bytes(right_.all_cleared.view());
  for (const auto& [a, b] : words) {
    const Bytes length = left_.cleared(a, places_.left.program.word_size);
    bytes.replace(b - right_.section.address, length.size(), length.view());
  }
  right_.all_cleared = Bytes(std::move(bytes));
}

SectionMatch::Anchors SectionMatch::best_anchors(std::span<const Vote> votes) const {
  Sides<std::map<std::uint64_t, std::uint64_t>> strings;
  for (const auto& [start, sizes] : sized_) {
    strings.left[start.first] = start.first + sizes.rbegin()->first;
    strings.right[start.second] = start.second + sizes.rbegin()->second;
  }
  std::vector<std::pair<std::size_t, AddressPair>> ranked;
  for (const auto& [anchor, count] : votes) {
    // The start of a changed string is a cut even if nothing moved, since no NUL need tell where it is.
    if (count > 0 && (!moved_whole_ || sized_.contains(anchor)) && !cuts_through(strings.left, anchor.first) &&
        !cuts_through(strings.right, anchor.second))
      ranked.emplace_back(count, anchor);
  }
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::size_t, AddressPair>::first);
  ranked.insert(ranked.begin(), {sure, {left_.section.end(), right_.section.end()}});
  Anchors anchors;
  Sides<Numbering> cuts{Numbering(ranked.size()), Numbering(ranked.size())};
  for (const auto& [count, anchor] : ranked) {
    const Sides<std::uint64_t> hash{hash_of(anchor.first), hash_of(anchor.second)};
    const auto shares_left = [&, a = anchor.first](std::size_t known) { return anchors[known].first == a; };
    const auto shares_right = [&, b = anchor.second](std::size_t known) { return anchors[known].second == b; };
    if (cuts.left.find(hash.left, shares_left) || cuts.right.find(hash.right, shares_right)) continue;
    cuts.left.add(hash.left, shares_left);
    cuts.right.add(hash.right, shares_right);
    anchors.push_back(anchor);
  }
  std::ranges::sort(anchors);
  return anchors;
}

SectionMatch::Spares SectionMatch::find_spares(std::span<const Vote> votes, const Anchors& anchors,
                                               std::span<const std::uint64_t> right_cuts) const {
  Spares spares;
  for (const auto& [anchor, count] : votes) {
    const auto [a, b] = anchor;
    const Sides<bool> is_cut{std::ranges::binary_search(anchors, a, {}, &AddressPair::first),
                             std::ranges::binary_search(right_cuts, b)};
    if ((is_cut.left && is_cut.right) || places_.left.string_at(a).value_or("").empty() ||
        places_.right.string_at(b).value_or("").empty())
      continue;
    const Sides<bool> is_shared{is_cut.left || places_.left.is_inside_string(a),
                                is_cut.right || places_.right.is_inside_string(b)};
    if (is_shared.right && !is_shared.left) spares.left.emplace(a, b);
    if (is_shared.left && !is_shared.right) spares.right.emplace(b, a);
  }
  return spares;
}

void SectionMatch::match() {
  if (!std::exchange(has_news_, false)) return;
  DataFindings& out = findings_ = {};
  std::vector<Vote> votes = votes_;
  std::ranges::stable_sort(votes, {}, &Vote::anchor);
  const Anchors anchors = best_anchors(votes);
  std::vector<std::uint64_t> right_cuts;
  right_cuts.reserve(anchors.size());
  for (const auto& [a, b] : anchors) right_cuts.push_back(b);
  std::ranges::stable_sort(right_cuts);
  const Spares spares = moved_whole_ ? Spares() : find_spares(votes, anchors, right_cuts);

  for (const auto& [start, sizes] : sized_) {
    for (const auto& [a, b] : sizes) {
      out.changed.push_back(piece_of({{start.first, start.second}, {a, b}}));
      out.changed.back().form = ChangedPiece::Form::sized_string;
    }
    out.replaced.insert(start);
  }
  std::vector<AddressPair> starts{{left_.section.address, right_.section.address}};
  starts.insert(starts.end(), anchors.begin(), anchors.end());
  constexpr std::size_t pieces_per_task = 256;
  std::vector<DataFindings> parts((anchors.size() + pieces_per_task - 1) / pieces_per_task);
  for_each_index(parts.size(), [&](std::size_t part) {
    for (std::size_t i = part * pieces_per_task; i < std::min(anchors.size(), (part + 1) * pieces_per_task); ++i) {
      const auto [a, b] = starts[i];
      match_piece({a, b},
                  {starts[i + 1].first, *(i == 0 ? right_cuts.begin() : std::ranges::upper_bound(right_cuts, b))},
                  spares, parts[part]);
    }
  });
  for (DataFindings& part : parts) {
    out.runs.insert(out.runs.end(), part.runs.begin(), part.runs.end());
    std::ranges::move(part.changed, std::back_inserter(out.changed));
    out.replaced.merge(part.replaced);
  }
  add_doubts(anchors, out.changed);
}

/// Zeros without a symbol are known only by who refers to them. If the room before and after such a place both
/// changed, then the padding did, or else the reference now leads to another variable.
void SectionMatch::add_doubts(const Anchors& anchors, std::vector<ChangedPiece>& changed) const {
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
        left_.tagged(place.first, size.left).all_zero() && right_.tagged(place.second, size.right).all_zero()) {
      changed.push_back({left_.section.name,
                         {place.first, place.second},
                         size,
                         {},
                         "a reference moved among zeros, and no symbol says that it leads to the same variable"});
    }
  }
}

/// Whether one object can be at both places. If not, the reference itself has changed.
bool SectionMatch::looks_alike(std::uint64_t a, std::uint64_t b) {
  // Another element of one array looks just the same, if both are zero.
  const Landmark* left_object = places_.left.object_at(a);
  const Landmark* right_object = places_.right.object_at(b);
  if (left_object != nullptr && right_object != nullptr && left_object->size == right_object->size &&
      a - left_object->address != b - right_object->address)
    return false;
  const auto left_text = places_.left.string_at(a);
  const auto right_text = places_.right.string_at(b);
  const bool are_strings = left_text && right_text;
  if (are_strings && places_.has_tail(a, b)) return false;
  if (!are_strings) return left_.cleared(a, 4) == right_.cleared(b, 4);
  if (left_text == right_text) return true;
  // A string that was edited is found on its own side only.
  const auto lacks = [this](const Contents& contents, std::string_view text) {
    deadline_.check();
    const std::string_view all = contents.section.bytes.view();
    return memmem(all.data(), all.size(), std::string(text).c_str(), text.size() + 1) == nullptr;
  };
  return ++string_searches_ <= most_string_searches && lacks(right_, *left_text) && lacks(left_, *right_text);
}

void SectionMatch::match_piece(Sides<std::uint64_t> start, Sides<std::uint64_t> end, const Spares& spares,
                               DataFindings& out) const {
  deadline_.check();
  if (const Sides<std::uint64_t> blank{blank_size(places_.left, left_, start.left, end.left),
                                       blank_size(places_.right, right_, start.right, end.right)};
      blank.left != 0 && blank.right != 0) {
    add_runs({}, start, std::min(blank.left, blank.right), out.runs);
    start = {start.left + blank.left, start.right + blank.right};
  }
  const Sides<std::uint64_t> size{end.left - start.left, end.right - start.right};
  const std::uint64_t shared = std::min(size.left, size.right);
  const Sides<Bytes> bytes{left_.cleared(start.left, size.left), right_.cleared(start.right, size.right)};
  const bool excess_is_padding = size.left - shared <= most_padding(left_.section, end.left, is_reordered_) &&
                                 size.right - shared <= most_padding(right_.section, end.right, is_reordered_) &&
                                 bytes.left.clamp(shared, size.left).all_zero() &&
                                 bytes.right.clamp(shared, size.right).all_zero();
  const bool is_equal = excess_is_padding && bytes.left.clamp(0, shared) == bytes.right.clamp(0, shared);
  // A string after padding looks spare if the other side has no padding there, so the plain reading comes first.
  if (!is_equal && (match_strings(start, bytes, {}, out) || match_strings(start, bytes, spares, out))) return;
  if (!is_equal) out.changed.push_back({left_.section.name, start, size, bytes});
  if (is_equal || moved_whole_ || bytes.left.empty() || bytes.right.empty()) {
    add_runs({}, start, shared, out.runs);
  } else {
    add_edit_runs(start, size, out.runs);
  }
}

/// Tells whether strings and their padding are all that differs.
bool SectionMatch::match_strings(Sides<std::uint64_t> start, const Sides<Bytes>& bytes, const Spares& spares,
                                 DataFindings& out) const {
  if (left_.section.bytes.empty() || right_.section.bytes.empty()) return false;
  const auto side = [this](const Contents& contents, std::uint64_t address, std::string_view part, const auto& own) {
    return WalkedSide{address, part, most_padding(contents.section, address + part.size(), is_reordered_),
                      [&own](std::uint64_t string) { return own.contains(string); }};
  };
  const Sides<std::string> marked{with_pointers_marked(places_.left, start.left, bytes.left),
                                  with_pointers_marked(places_.right, start.right, bytes.right)};
  const auto sized = sized_.find({start.left, start.right});
  const auto [left_size, right_size] = sized != sized_.end() ? *sized->second.rbegin() : AddressPair();
  const std::optional<StringWalk> walk = walk_strings(
      {side(left_, start.left, marked.left, spares.left), side(right_, start.right, marked.right, spares.right)},
      {left_size, right_size}, left_.section.alignment);
  if (!walk) return false;

  out.runs.insert(out.runs.end(), walk->equal.begin(), walk->equal.end());
  if (left_size > 0) add_edit_runs(start, {left_size, right_size}, out.runs);
  for (const SizedString& string : walk->changed) {
    out.changed.push_back(piece_of(string));
    add_edit_runs(string.address, string.size, out.runs);
  }
  const auto replace = [&](std::uint64_t a, std::uint64_t b) {
    const Sides<std::string_view> text{*places_.left.string_at(a), *places_.right.string_at(b)};
    if (!sized_.contains({a, b}) && out.replaced.emplace(a, b).second && text.left != text.right)
      out.changed.push_back(piece_of({{a, b}, {text.left.size(), text.right.size()}}));
  };
  for (const std::uint64_t a : walk->spares.left) {
    for (auto [entry, end] = spares.left.equal_range(a); entry != end; ++entry) replace(a, entry->second);
  }
  for (const std::uint64_t b : walk->spares.right) {
    for (auto [entry, end] = spares.right.equal_range(b); entry != end; ++entry) replace(entry->second, b);
  }
  return true;
}

void SectionMatch::add_edit_runs(Sides<std::uint64_t> start, Sides<std::uint64_t> size, std::vector<Run>& runs) const {
  // The start corresponds, whatever the bytes suggest.
  add_runs({}, start, 1, runs);
  const ByteDiff diff = diff_bytes(left_.tagged(start.left + 1, size.left - 1),
                                   right_.tagged(start.right + 1, size.right - 1), deadline_);
  add_runs(diff.edits, {start.left + 1, start.right + 1}, size.left - 1, runs);
}

ChangedPiece SectionMatch::piece_of(const SizedString& string) const {
  return {.section = left_.section.name,
          .address = string.address,
          .size = string.size,
          .bytes = {left_.cleared(string.address.left, string.size.left),
                    right_.cleared(string.address.right, string.size.right)},
          .form = ChangedPiece::Form::string};
}

}  // namespace diffcause
