#include "explain/situation.h"

#include <algorithm>
#include <span>

#include "explain/checks.h"
#include "explain/parting.h"
#include "io/text.h"

namespace diffcause {
namespace {

// No name or banner is longer, and a minified line must not be searched whole for each of its changes.
constexpr std::size_t longest_context = 200;

std::string_view last_part(std::string_view text) {
  return text.substr(text.size() - std::min(text.size(), longest_context));
}

}  // namespace

Context context_of(const Change& change, const Site& site, std::string_view text, std::string_view span) {
  static const Regex in_address(R"(\b(?!file:)[a-z][a-z+]*://[^\s"'<>]*\z)");
  const std::size_t begin = position_in(text, span);
  const std::size_t end = begin + std::max<std::size_t>(span.size(), 1);
  const auto first = std::ranges::partition_point(site.reading, [begin](const Passage& p) { return p.end <= begin; });
  const auto last = std::partition_point(first, site.reading.end(), [end](const Passage& p) { return p.begin < end; });

  static const Passage unread;
  const Passage* gravest = first == last ? &unread : &*std::ranges::max_element(first, last, {}, &Passage::use);
  std::size_t covered = begin;
  for (const Passage& passage : std::span(first, last)) covered = passage.begin <= covered ? passage.end : covered;
  if (covered < end && gravest->use < Use::unknown) gravest = &unread;

  const std::size_t from = std::min(gravest->begin, begin);
  const std::size_t to = std::clamp(gravest->end, begin + span.size(), text.size());
  std::string_view before = last_part(text.substr(from, begin - from));
  before.remove_prefix(before.find_last_of(std::string_view("\0\n", 2)) + 1);
  if (before.starts_with('"') || before.starts_with('\'')) before.remove_prefix(1);
  const std::string_view after = text.substr(begin + span.size(), std::min(to - begin - span.size(), longest_context));
  Context context{{gravest->use, gravest->key.empty() ? change.name : gravest->key.view(), before, after},
                  gravest->witness.view()};
  if (change.kind == Kind::member_name) return {{Use::loaded, {}, before, after}, "a file is found by its name"};
  if (gravest->use != Use::comment && gravest->use != Use::record && in_address.found_in(before)) {
    context.passage.use = std::max(Use::loaded, gravest->use);
    context.witness = "it is part of an address";
  }
  return context;
}

Sides<Situation> situations_of(const Claim& claim, const Sides<std::string_view>& spans) {
  const std::string_view relation = relation_of(spans);
  const auto side = [&](std::string_view file, std::string_view maker, std::string_view text, std::string_view span) {
    return Situation{.format = claim.file->node->format,
                     .within = claim.file->formats,
                     .file = file,
                     .maker = maker,
                     .member = claim.at.change().member,
                     .view = view_name(claim),
                     .key = claim.at.change().name,
                     .relation = relation,
                     .before = last_part(text_before(text, span)),
                     .value = span,
                     .after = text_after(text, span).substr(0, longest_context)};
  };
  const Sides<std::string>& makers = claim.file->node->makers;
  return {side(claim.file->names.left, makers.left, claim.values.left, spans.left),
          side(claim.file->names.right, makers.right, claim.values.right, spans.right)};
}

std::string_view view_name(const Claim& claim) {
  const Difference& node = *claim.at.node;
  if (&node == claim.file->node) return {};
  return node.name.empty() ? trim_end(node.left_title, " {}") : node.name;
}

}  // namespace diffcause
