#include "compare/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "compare/pair_by_name.h"
#include "io/text.h"

namespace diffcause {

void FieldChanges::add(const Fields& left, const Fields& right, bool text_differs, const std::string& member) {
  for (const auto [a, b] : pair_by_name(left, right, &Field::name)) {
    if (a != nullptr && b != nullptr && a->value == b->value) continue;
    const Field& first = a != nullptr ? *a : *b;
    const Field& second = b != nullptr ? *b : *a;
    Fact fact{std::min(first.kind, second.kind), member, first.name};
    if (a != nullptr) fact.left = a->value;
    if (b != nullptr) fact.right = b->value;
    (text_differs && first.shown && second.shown ? shown : unshown).push_back(std::move(fact));
  }
}

void FieldChanges::append(FieldChanges other) {
  std::ranges::move(other.shown, std::back_inserter(shown));
  std::ranges::move(other.unshown, std::back_inserter(unshown));
}

std::string fields_text(const Fields& fields) {
  std::string text;
  for (const Field& field : fields) text.append(as_one_line(field.name + ": " + field.value)).push_back('\n');
  return text;
}

std::string facts_diff(const std::vector<Fact>& facts) {
  std::string lines;
  Sides<std::size_t> count{};
  for (const Fact& fact : facts) {
    const std::string label =
        (fact.member.empty() ? "" : fact.member + ": ") + (fact.name.empty() ? "" : fact.name + ": ");
    if (fact.left) lines += "-" + as_one_line(label + *fact.left) + "\n";
    if (fact.right) lines += "+" + as_one_line(label + *fact.right) + "\n";
    count.left += fact.left ? 1 : 0;
    count.right += fact.right ? 1 : 0;
  }
  const auto range = [](std::size_t size) { return size == 0 ? "0,0" : size == 1 ? "1" : fmt::format("1,{}", size); };
  return facts.empty() ? "" : fmt::format("@@ -{} +{} @@\n{}", range(count.left), range(count.right), lines);
}

Difference facts_node(const std::string& title, std::vector<Fact> facts) {
  return {.left_title = title, .right_title = title, .diff = facts_diff(facts), .facts = std::move(facts)};
}

}  // namespace diffcause
