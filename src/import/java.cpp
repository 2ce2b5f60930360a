#include "import/java.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "compare/fields.h"
#include "diff/hunks.h"
#include "formats/zip/manifests.h"
#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

Change text_change(std::string_view left, std::string_view right) {
  Change change{Kind::text, "", "", std::string(left), std::string(right)};
  change.sites.left.reading = change.sites.right.reading = used_as(Use::data);
  return change;
}

/// The lines of each side that the other lacks, wherever they stand.
Sides<std::vector<std::string>> unmatched(Sides<std::vector<std::string>> lines) {
  std::map<std::string, std::ptrdiff_t> surplus;
  for (const std::string& line : lines.left) ++surplus[line];
  for (const std::string& line : lines.right) --surplus[line];
  Sides<std::vector<std::string>> rest;
  for (std::string& line : lines.left) {
    std::ptrdiff_t& count = surplus[line];
    if (count <= 0) continue;
    --count;
    rest.left.push_back(std::move(line));
  }
  for (std::string& line : lines.right) {
    std::ptrdiff_t& count = surplus[line];
    if (count >= 0) continue;
    ++count;
    rest.right.push_back(std::move(line));
  }
  return rest;
}

Change first_of(Kind kind, const Sides<std::vector<std::string>>& lines, std::string name = {}) {
  Change change{kind, "", std::move(name)};
  if (!lines.left.empty()) change.left = lines.left.front();
  if (!lines.right.empty()) change.right = lines.right.front();
  return change;
}

bool is_empty(const Sides<std::vector<std::string>>& lines) { return lines.left.empty() && lines.right.empty(); }

/// The lines that javap prints, by what they tell and without the numbers of the constants that they refer to.
struct Disassembly {
  enum Part { version, strings, platform_modules, other_modules, debug, instructions, rest, pool, ignored };

  std::array<std::vector<std::string>, ignored + 1> parts;

  void read(std::string_view text) {
    static const Regex numbers(R"(#\d+|\s+(?= )|(?<=\bldc)_w\b)");
    static const Regex position(R"(^\d+: |(?:\b(?:if\w*|goto|jsr)\w* )\K\d+$)");
    static const Regex module(R"(^#\d+,[\da-f]+ +// "?\K[\w.]+)");
    static const Regex module_version(R"(^#\d+ +// \K\d\S*$)");
    std::string_view required;
    for (std::string_view line : split_lines(text)) {
      line = trim(line);
      if (const auto stated = module_version.find(line); stated && !required.empty()) {
        const bool is_platform = required.starts_with("java.") || required.starts_with("jdk.");
        parts.at(is_platform ? platform_modules : other_modules)
            .push_back(std::string(required) + " " + std::string(*stated));
      } else if (const Part part = part_of(line); part == strings) {
        parts.at(part).emplace_back(line.substr(line.find("String ") + 7));
      } else {
        parts.at(part).push_back(replace_matches(position, replace_matches(numbers, line, ""), ""));
      }
      required = module.find(line).value_or("");
    }
  }

  static Part part_of(std::string_view line) {
    struct Sign {
      Regex line;
      Part part;
    };
    static const auto signs = std::to_array<Sign>({
        {Regex(
             R"(^(?:Classfile |Last modified |(?:MD5|SHA-256) checksum |interfaces: \d|frame_type = |offset_delta = |$))"),
         ignored},
        {Regex(R"(^m(?:aj|in)or version: )"), version},
        {Regex(R"(^(?:\d+: ldc\w* +#\d+ +// |ConstantValue: )String )"), strings},
        {Regex(R"(^#\d+ = )"), pool},
        {Regex(
             R"(^(?:line \d+: |\d+ +\d+ +\d+ +\S+ +\S+$|(?:LineNumber|LocalVariable(?:Type)?)Table:|Start +Length|SourceFile: |Compiled from ))"),
         debug},
        {Regex(R"(^\d+: [a-z])"), instructions},
    });
    const auto* sign = std::ranges::find_if(signs, [line](const Sign& known) { return known.line.found_in(line); });
    return sign != signs.end() ? sign->part : rest;
  }
};

const Regex& string_literal() {
  static const Regex literal(R"("(?:[^"\\\n]++|\\.)*+")");
  return literal;
}

/// Adds the strings in which two lines differ. False if they differ in more.
bool add_literals(std::string_view left, std::string_view right, std::vector<Change>& changes) {
  if (replace_matches(string_literal(), left, "\"") != replace_matches(string_literal(), right, "\"")) return false;
  const Sides<std::vector<std::string_view>> all{all_matches(string_literal(), left),
                                                 all_matches(string_literal(), right)};
  const auto inside = [](std::string_view literal) { return literal.substr(1, literal.size() - 2); };
  for (std::size_t i = 0; i < std::min(all.left.size(), all.right.size()); ++i) {
    if (all.left[i] != all.right[i]) changes.push_back(text_change(inside(all.left[i]), inside(all.right[i])));
  }
  return true;
}

struct Attribute {
  std::string name;
  std::string value;
};

/// What a hunk calls the attribute in whose middle it starts.
constexpr std::string_view unnamed = "a long attribute";

/// Adds those of one hunk. One that it starts within goes on from the last, if `continues`.
void add_attributes(std::string_view text, bool continues, std::vector<Attribute>& attributes) {
  bool is_first = true;
  for (std::string_view line : split_lines(text)) {
    line = trim_end(line, "\r\n");
    const std::size_t colon = line.find(": ");
    if (line.starts_with(' ')) {
      if (attributes.empty() || (is_first && !continues)) attributes.push_back({std::string(unnamed)});
      attributes.back().value.append(is_first && continues ? "," : "").append(line.substr(1));
    } else if (!line.empty()) {
      attributes.push_back({std::string(line.substr(0, colon)),
                            std::string(line.substr(std::min(line.size(), std::min(colon, line.size()) + 2)))});
    }
    is_first = false;
  }
}

/// Whether the items between the commas are the same. Where lines are cut out, whether some that both sides still show
/// have changed places.
bool is_reordered(std::string_view left, std::string_view right, bool is_cut) {
  Sides<std::vector<std::string_view>> items{split(left, ','), split(right, ',')};
  if (!is_cut) {
    std::ranges::sort(items.left);
    std::ranges::sort(items.right);
    return items.left == items.right;
  }
  const auto keep_shared = [](std::vector<std::string_view>& own, const std::vector<std::string_view>& other) {
    std::set<std::string_view> unseen(other.begin(), other.end());
    std::erase_if(own, [&unseen](std::string_view item) { return unseen.erase(item) == 0; });
  };
  keep_shared(items.left, items.right);
  keep_shared(items.right, items.left);
  return items.left != items.right;
}

}  // namespace

std::vector<Change> javap_changes(const Excerpt& excerpt) {
  Sides<Disassembly> sides;
  for (const auto& [left, right] : excerpt.hunks) {
    sides.left.read(left);
    sides.right.read(right);
  }
  const auto differing = [&sides](Disassembly::Part part) {
    return unmatched({sides.left.parts.at(part), sides.right.parts.at(part)});
  };
  std::vector<Change> changes;
  // In a part that is cut, a line of one side may well have its twin in what is missing.
  const auto add = [&](Disassembly::Part part, Kind kind, std::string name) {
    const Sides<std::vector<std::string>> lines = differing(part);
    const bool has_both = !lines.left.empty() && !lines.right.empty();
    const bool is_shown = excerpt.is_cut && excerpt.growth == 0 ? has_both : !is_empty(lines);
    if (is_shown) changes.push_back(first_of(kind, lines, std::move(name)));
    return is_shown;
  };
  if (add(Disassembly::version, Kind::toolchain, "class file version"))
    changes.back().objection = certain("a JVM refuses a class of a later version than its own");
  add(Disassembly::platform_modules, Kind::toolchain, "compiled against version");
  add(Disassembly::other_modules, Kind::dependency, "compiled against version");
  if (!add(Disassembly::instructions, Kind::code, "")) {
    const Sides<std::vector<std::string>> strings = differing(Disassembly::strings);
    if (strings.left.size() != strings.right.size()) add(Disassembly::strings, Kind::code, "");
    for (std::size_t i = 0; strings.left.size() == strings.right.size() && i < strings.left.size(); ++i)
      changes.push_back(text_change(strings.left[i], strings.right[i]));
    if (changes.empty()) add(Disassembly::rest, Kind::content, "declarations");
  }
  // A constant that no line in sight uses can be the value of a field or of an annotation.
  if (changes.empty() && !add(Disassembly::debug, Kind::debug_info, "debug tables") && !excerpt.is_cut)
    add(Disassembly::pool, Kind::content, "constant pool");
  const auto are_in_place = [&sides](Disassembly::Part part) {
    return sides.left.parts.at(part) == sides.right.parts.at(part);
  };
  const auto have_moved = [&](Disassembly::Part part) { return !are_in_place(part) && is_empty(differing(part)); };
  if (!excerpt.is_cut && (have_moved(Disassembly::instructions) || have_moved(Disassembly::strings)))
    changes.push_back({Kind::significant_order, "", "instructions"});
  if (changes.empty() && !(are_in_place(Disassembly::pool) && are_in_place(Disassembly::rest))) {
    changes.push_back({.kind = Kind::serialization,
                       .name = "constant pool",
                       .objection = doubt("the report does not show whether the classes mean the same")});
  }
  return changes;
}

std::vector<Change> procyon_changes(const Difference& node, const Excerpt& excerpt) {
  const std::vector<ChangedBlock> blocks = changed_blocks(node.diff.view());
  Sides<std::vector<std::string>> lines;
  for (const ChangedBlock& block : blocks) {
    for (const std::string_view line : block.removed) lines.left.emplace_back(trim(line));
    for (const std::string_view line : block.added) lines.right.emplace_back(trim(line));
  }
  const Sides<std::vector<std::string>> rest = unmatched(lines);
  if (is_empty(rest))
    return is_empty(lines) ? std::vector<Change>() : std::vector{first_of(Kind::significant_order, lines)};
  std::vector<Change> changes;
  const std::size_t pairs = std::min(rest.left.size(), rest.right.size());
  for (std::size_t i = 0; i < pairs; ++i) {
    if (!add_literals(rest.left[i], rest.right[i], changes)) return {{Kind::code, "", "", rest.left[i], rest.right[i]}};
  }
  if (rest.left.size() == rest.right.size() || (excerpt.is_cut && excerpt.growth == 0)) return changes;
  return {first_of(Kind::code, rest)};
}

std::vector<Change> manifest_changes(const Excerpt& excerpt) {
  Sides<std::vector<Attribute>> attributes;
  for (const auto& [left, right] : excerpt.hunks) {
    const bool continues = !attributes.left.empty() && !attributes.right.empty() &&
                           attributes.left.back().name == attributes.right.back().name &&
                           attributes.left.back().value != attributes.right.back().value;
    add_attributes(left, continues, attributes.left);
    add_attributes(right, continues, attributes.right);
  }
  const auto fields_of = [&excerpt](const std::vector<Attribute>& all) {
    Fields fields;
    for (const auto& [name, value] : all) {
      if (excerpt.is_cut && zip::is_set_of_clauses(name)) {
        fields.push_back({Kind::text, name, value, true, used_as(Use::loaded, name)});
      } else if (name != "Name" && name.find("-Digest") == std::string::npos) {
        // The digests of a signed jar's members cannot be checked without them.
        std::ranges::move(zip::attribute_fields(name, value), std::back_inserter(fields));
      }
    }
    return fields;
  };
  FieldChanges found;
  found.add(fields_of(attributes.left), fields_of(attributes.right), true);

  // A hunk that starts or ends within a list cuts a clause in two, so that its fields do not tell an order from an
  // edit.
  std::vector<Change> changes;
  for (Change& change : found.shown) {
    const bool has_both = change.left && change.right;
    const bool is_list = change.kind == Kind::text && (change.name == unnamed || zip::is_set_of_clauses(change.name));
    const bool is_unsure = excerpt.is_cut && excerpt.growth == 0;
    if (is_list && has_both && excerpt.growth == 0 && is_reordered(*change.left, *change.right, excerpt.is_cut)) {
      change.kind = Kind::content_order;
      change.name = "order of " + change.name;
      change.objection = doubt("the report shows only a part of the attribute");
    } else if (is_unsure && (is_list || !has_both)) {
      continue;
    }
    changes.push_back(std::move(change));
  }
  if (changes.empty() && !excerpt.is_cut) {
    const bool is_moved =
        !std::ranges::equal(attributes.left, attributes.right, {}, &Attribute::name, &Attribute::name);
    if (is_moved && attributes.left.size() == attributes.right.size())
      changes.push_back({Kind::content_order, "", "line order"});
    const auto same = [](const Attribute& a, const Attribute& b) { return a.name == b.name && a.value == b.value; };
    if (std::ranges::equal(attributes.left, attributes.right, same))
      changes.push_back({Kind::serialization, "", "line breaks"});
  }
  return changes;
}

}  // namespace diffcause
