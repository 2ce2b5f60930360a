#include "compare/code/remainder.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "compare/dumps.h"
#include "compare/fields.h"
#include "compare/pair_by_name.h"
#include "diff/sequence_diff.h"
#include "io/text.h"

namespace diffcause {
namespace {

using Row = AddressTable::Row;

// What an abridged report shows.
constexpr std::uint64_t most_bytes_of_a_section = mebibyte;
constexpr std::size_t most_pointers = 1000;

/// Stands for what an abridged report leaves out.
void add_rest(Kind kind, const std::string& what, Sides<std::uint64_t> count, Difference& node) {
  if (count.left == 0 && count.right == 0) return;
  const Change rest{kind, "", "further " + what + " that differ", std::to_string(count.left),
                    std::to_string(count.right)};
  node.comments.push_back(
      fmt::format("Further {} differ: {} on the left and {} on the right. --max-functions 0 shows them.", what,
                  count.left, count.right));
  node.changes.push_back(rest);
}

void add_node(Difference node, ProgramRemainder& out) {
  if (!node.empty()) out.nodes.push_back(std::move(node));
}

bool is_in_data(const Binary& binary, std::uint64_t address) {
  const LoadedSection* section = binary.program.section_at(address);
  return section != nullptr && section->role == LoadedSection::Role::data;
}

/// Slots are known by what they hold, and so are any fixups outside code and data.
AddressTable slot_table(const Binary& binary) {
  AddressTable table{"imports and slots"};
  for (const Fixup& fixup : binary.pointers) {
    const bool is_page = fixup.address < binary.program.end_of_page_slots && binary.slot_at(fixup.address) != nullptr &&
                         !fixup.target && fixup.symbol.empty();
    if (is_page || is_in_data(binary, fixup.address)) continue;
    Row& row = table.rows.emplace_back(
        Row{fmt::format("{}{:+#x}, of type {}", fixup.symbol.view(), fixup.addend, fixup.type)});
    if (fixup.target) row.addresses.push_back(*fixup.target);
    if (binary.slot_at(fixup.address) == nullptr) row.addresses.push_back(fixup.address);
  }
  const std::size_t word = binary.program.word_size;
  for (const LoadedSection& section : binary.program.sections) {
    for (std::size_t offset = 0; section.role == LoadedSection::Role::slots && offset < section.bytes.size();
         offset += word) {
      const Bytes bytes = section.bytes.clamp(offset, word);
      const Fixup* slot = binary.slot_at(section.address + offset);
      if (bytes.all_zero() || (slot != nullptr && slot->size == word)) continue;
      table.rows.push_back(
          {fmt::format("{} holds {}", section.name, to_hex(bytes.view())), {section.address + offset}});
    }
  }
  return table;
}

class RowMatch {
 public:
  RowMatch(const AddressTable& left, const AddressTable& right, const Correspondence& places)
      : left_(left.rows),
        right_(right.rows),
        places_(places),
        matched_{std::vector<bool>(left_.size()), std::vector<bool>(right_.size())} {
    if (left.ordered) {
      match_in_order();
    } else {
      match_in_any_order();
    }
  }

  [[nodiscard]] std::size_t moved() const { return moved_; }

  /// The rows that found no match, side by side in their order.
  [[nodiscard]] std::vector<Change> changes(Kind kind) const {
    const Sides<std::vector<const Row*>> rows{unmatched(true), unmatched(false)};
    std::vector<Change> changes;
    for (std::size_t i = 0; i < std::max(rows.left.size(), rows.right.size()); ++i) {
      changes.push_back(change_of(i < rows.left.size() ? rows.left[i] : nullptr,
                                  i < rows.right.size() ? rows.right[i] : nullptr, kind));
    }
    return changes;
  }

 private:
  [[nodiscard]] std::vector<const Row*> unmatched(bool on_left) const {
    const std::vector<Row>& rows = on_left ? left_ : right_;
    std::vector<const Row*> found;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!(on_left ? matched_.left : matched_.right)[i] &&
          !(rows[i].only_dependent && (is_excused(rows[i], on_left) || marks_nothing(rows[i], on_left))))
        found.push_back(&rows[i]);
    }
    return found;
  }

  [[nodiscard]] Change change_of(const Row* left, const Row* right, Kind kind) const {
    const bool is_pair = left != nullptr && right != nullptr && left->name == right->name;
    const auto value = [&](const Row& row, bool on_left) {
      return (is_pair || row.name.empty() ? "" : row.name + ": ") + line_of(row, on_left);
    };
    Change change{.kind = kind, .name = is_pair ? left->name : ""};
    if (left != nullptr) change.left = value(*left, true);
    if (right != nullptr) change.right = value(*right, false);
    const bool reads_alike = change.left == change.right;
    if (reads_alike) *change.right += " (in another place)";
    if (kind != Kind::text) return change;
    if (!is_pair || reads_alike || left->use == Use::unknown || right->use == Use::unknown) {
      change.kind = Kind::content;
    } else {
      change.sites = {{.reading = used_as(left->use, left->name)}, {.reading = used_as(right->use, right->name)}};
    }
    return change;
  }

  [[nodiscard]] bool is_excused(const Row& row, bool on_left) const {
    return !row.addresses.empty() && places_.is_changed(on_left, row.addresses.front());
  }

  /// A label between functions, or in a table of the linker's.
  [[nodiscard]] bool marks_nothing(const Row& row, bool on_left) const {
    const Binary& binary = on_left ? places_.left : places_.right;
    const LoadedSection* section =
        row.addresses.size() == 1 && row.dependent.empty() ? binary.program.section_at(row.addresses.front()) : nullptr;
    return section != nullptr && section->role != LoadedSection::Role::data &&
           binary.function_at(row.addresses.front()) == nullptr;
  }

  [[nodiscard]] std::string line_of(const Row& row, bool on_left) const {
    std::string line = row.text;
    for (const std::uint64_t address : row.addresses)
      line += " at " + (on_left ? places_.left : places_.right).name_of(address);
    return row.dependent.empty() ? line : line + ", " + row.dependent;
  }

  bool try_match(std::size_t a, std::size_t b) {
    const Row& left = left_[a];
    const Row& right = right_[b];
    const auto same = [this](std::uint64_t x, std::uint64_t y) { return places_.same(x, y); };
    if (matched_.right[b] || left.text != right.text || left.name != right.name ||
        !std::ranges::equal(left.addresses, right.addresses, same) ||
        (left.dependent != right.dependent && !is_excused(left, true))) {
      return false;
    }
    matched_.left[a] = matched_.right[b] = true;
    moved_ += left.addresses != right.addresses || left.dependent != right.dependent ? 1 : 0;
    return true;
  }

  void match_in_order() {
    const auto texts = [](const std::vector<Row>& rows) {
      std::vector<std::string_view> all;
      all.reserve(rows.size());
      for (const Row& row : rows) all.emplace_back(row.text);
      return all;
    };
    Sides<std::size_t> at{};
    for (const Edit& edit : diff_sequences(texts(left_), texts(right_))) {
      while (at.left < edit.left.begin) try_match(at.left++, at.right++);
      at = {edit.left.end, edit.right.end};
    }
    while (at.left < left_.size()) try_match(at.left++, at.right++);
  }

  /// First by where the address maps to; then, for those that only correspond loosely, by the text alone.
  void match_in_any_order() {
    constexpr std::size_t most_tries = 32;
    for (const bool by_address : {true, false}) {
      const auto key = [by_address](const Row& row, std::uint64_t address) {
        return std::hash<std::string>()(row.text) + (by_address ? address : 0);
      };
      std::unordered_map<std::size_t, std::vector<std::size_t>> candidates;  // each list has its first row last
      // Two rows that belong to changed functions are not listed, so a loose match between them is not worth a search.
      const auto is_unlisted = [&](const Row& row, bool on_left) {
        return !by_address && row.only_dependent && is_excused(row, on_left);
      };
      std::vector<bool> unlisted_on_right(right_.size());
      for (std::size_t b = right_.size(); b-- > 0;) {
        if (matched_.right[b]) continue;
        unlisted_on_right[b] = is_unlisted(right_[b], false);
        candidates[key(right_[b], right_[b].addresses.empty() ? 0 : right_[b].addresses.front())].push_back(b);
      }
      for (std::size_t a = 0; a < left_.size(); ++a) {
        if (matched_.left[a]) continue;
        const auto found = candidates.find(
            key(left_[a], left_[a].addresses.empty() ? 0 : places_.map(left_[a].addresses.front()).value_or(0)));
        if (found == candidates.end()) continue;
        std::vector<std::size_t>& list = found->second;
        const auto last = list.rbegin() + static_cast<std::ptrdiff_t>(std::min(list.size(), most_tries));
        const bool unlisted_on_left = is_unlisted(left_[a], true);
        const auto match = std::find_if(list.rbegin(), last, [&](std::size_t b) {
          return !(unlisted_on_left && unlisted_on_right[b]) && try_match(a, b);
        });
        if (match != last) list.erase(std::next(match).base());
      }
    }
  }

  const std::vector<Row>& left_;
  const std::vector<Row>& right_;
  const Correspondence& places_;
  Sides<std::vector<bool>> matched_;
  std::size_t moved_ = 0;
};

void add_table(const AddressTable& left, const AddressTable& right, const Correspondence& places, Kind kind,
               ProgramRemainder& out) {
  const RowMatch match(left, right, places);
  const AddressTable& table = left.title.empty() ? right : left;
  if (match.moved() > 0) out.folded[table.title] += match.moved();
  add_node(changes_node(table.title, match.changes(table.kind != Kind::text || table.ordered ? table.kind : kind)),
           out);
}

std::optional<std::string> as_one_string(const Bytes& bytes) {
  const std::string_view text = trim_end(bytes.view(), {"\0", 1});
  const bool is_text =
      std::ranges::all_of(text, [](char c) { return is_printable_ascii(c) || c == '\n' || c == '\t'; });
  return is_text && text.size() > 3 && text.size() < bytes.size() ? std::optional(std::string(text)) : std::nullopt;
}

}  // namespace

std::optional<Sides<std::string>> as_strings(const ChangedPiece& piece) {
  if (piece.form != ChangedPiece::Form::bytes)
    return Sides<std::string>{std::string(piece.bytes.left.view()), std::string(piece.bytes.right.view())};
  const Sides<std::optional<std::string>> text{as_one_string(piece.bytes.left), as_one_string(piece.bytes.right)};
  if (!text.left || !text.right || text.left == text.right) return std::nullopt;
  return Sides<std::string>{*text.left, *text.right};
}

void add_changed_data(const std::vector<ChangedPiece>& pieces, const Scope& scope, ProgramRemainder& out) {
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    const std::string& section = piece->section;
    std::vector<Change> strings;
    std::vector<Change> sizes;
    Difference data{.left_title = "data in " + section, .right_title = "data in " + section, .name = section};
    std::uint64_t room = out.is_abridged ? most_bytes_of_a_section : UINT64_MAX;
    Sides<std::uint64_t> unshown{};
    for (; piece != pieces.end() && piece->section == section; ++piece) {
      const std::optional<Sides<std::string>> text = as_strings(*piece);
      if (piece->bytes.left.empty() && piece->bytes.right.empty() && piece->doubt.empty()) {
        sizes.push_back({Kind::content, "", fmt::format("bytes at {:#x}", piece->address.left),
                         std::to_string(piece->size.left), std::to_string(piece->size.right)});
      } else if (text) {
        strings.push_back(
            {.kind = Kind::text,
             .left = text->left,
             .right = text->right,
             .sites = {{Site::Unit::byte, piece->address.left}, {Site::Unit::byte, piece->address.right}}});
      } else if (!piece->doubt.empty()) {
        sizes.push_back({.kind = Kind::content_order,
                         .name = fmt::format("zeros at {:#x}", piece->address.left),
                         .left = std::to_string(piece->size.left),
                         .right = std::to_string(piece->size.right),
                         .objection = doubt(piece->doubt)});
      } else if (const std::uint64_t size = std::max(piece->size.left, piece->size.right); size > room) {
        unshown = {unshown.left + piece->size.left, unshown.right + piece->size.right};
      } else {
        room -= size;
        compare_dumps({piece->bytes.left, Dump::Style::readelf, piece->address.left},
                      {piece->bytes.right, Dump::Style::readelf, piece->address.right}, Kind::text, scope, data);
      }
    }
    add_rest(Kind::content, "bytes", unshown, data);
    add_node(changes_node("strings in " + section, std::move(strings)), out);
    add_node(changes_node("sizes in " + section, std::move(sizes)), out);
    add_node(std::move(data), out);
  }
}

void add_changed_pointers(const Correspondence& places, Kind kind, ProgramRemainder& out) {
  std::vector<Change> changes;
  const std::vector<Pointer>& on_right = places.right.pointers;
  std::vector<bool> is_met(on_right.size());
  Sides<std::uint64_t> unshown{};
  const auto is_full = [&] { return out.is_abridged && changes.size() >= most_pointers; };
  const auto place = [](const Binary& binary, const Fixup& pointer) {
    const LoadedSection& section = *binary.program.section_at(pointer.address);
    return fmt::format("{}+{:#x}", section.name, pointer.address - section.address);
  };
  for (const Fixup& pointer : places.left.pointers) {
    if (!is_in_data(places.left, pointer.address)) continue;
    const std::optional<std::uint64_t> address = places.map(pointer.address);
    const Fixup* other = nullptr;
    for (const Pointer& candidate :
         address ? places.right.pointers_in(*address, *address + 1) : std::span<const Pointer>()) {
      const std::size_t index = std::distance(on_right.data(), &candidate);
      if (other != nullptr || is_met[index]) continue;
      is_met[index] = true;
      other = &candidate.get();
    }
    if (other != nullptr && places.same(pointer, *other)) {
      if (pointer.target != other->target) ++out.folded["pointers in data"];
      continue;
    }
    if (is_full()) {
      unshown = {unshown.left + 1, unshown.right + (other != nullptr ? 1 : 0)};
      continue;
    }
    Change& change = changes.emplace_back(Change{kind, "", place(places.left, pointer), places.left.name_of(pointer)});
    if (other != nullptr) change.right = places.right.name_of(*other);
    if (change.left == change.right)
      *change.right += fmt::format(" (another place or type: {:#x}, {})", other->target.value_or(0), other->type);
  }
  for (std::size_t i = 0; i < on_right.size(); ++i) {
    const Fixup& pointer = on_right[i];
    if (is_met[i] || !is_in_data(places.right, pointer.address)) continue;
    if (is_full()) {
      ++unshown.right;
    } else {
      changes.push_back({.kind = kind, .name = place(places.right, pointer), .right = places.right.name_of(pointer)});
    }
  }
  // The order of a table, such as that of the constructors, matters; but it is the order that is the cause.
  const auto targets = [&changes](std::optional<std::string> Change::* side) {
    std::multiset<std::optional<std::string>> all;
    for (const Change& change : changes) all.insert(change.*side);
    return all;
  };
  if (std::ranges::all_of(changes, [](const Change& change) { return change.left && change.right; }) &&
      targets(&Change::left) == targets(&Change::right)) {
    for (Change& change : changes) change.kind = Kind::significant_order;
  }
  Difference node = changes_node("pointers in data", std::move(changes));
  add_rest(kind, "pointers", unshown, node);
  add_node(std::move(node), out);
}

void add_changed_rows(const Correspondence& places, Kind kind, ProgramRemainder& out) {
  const AddressTable nothing;
  for (const auto [left, right] :
       pair_by_name(places.left.details.tables, places.right.details.tables, &AddressTable::title)) {
    add_table(left != nullptr ? *left : nothing, right != nullptr ? *right : nothing, places, kind, out);
  }
  add_table(slot_table(places.left), slot_table(places.right), places, kind, out);
}

}  // namespace diffcause
