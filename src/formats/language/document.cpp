// Manual pages, Markdown and other documents are prose, except where they tell their formatter or viewer to do
// something: run a command, include a file, follow a link.

#include "formats/language/language.h"
#include "io/matches.h"

namespace diffcause {

void lex_document(std::string_view text, const Syntax& /*syntax*/, Readings& out) {
  static const Regex front_matter(R"(\A---\r?\n\K(?:.*\n){0,100}?(?=---\r?\n))");
  static const Regex request(
      R"((?i)^[.'] *(?:so|mso|sy|pso|pi|opena?|nx|cf)\b|<(?:script|iframe)\b|\{[{%]|^\s*\.\. (?:(?:literal)?include|raw|image)::)"
      R"(|^(?:include::|@include )|\\(?:input|include\w*|write18|usepackage)\b)");
  static const Regex link(R"x((?:\]\(|\b(?:href|src)=")\K[^)"\s]+)x");

  if (const std::optional<std::string_view> settings = front_matter.find(text)) {
    const Language& yaml = language_named("yaml");
    yaml.lex(*settings, *yaml.syntax, out);
    text.remove_prefix(position_in(text, *settings) + settings->size());
  }
  while (!text.empty() && !out.is_past(text)) {
    const std::string_view line = take_line(text);
    if (!out.wants(line)) continue;
    if (request.found_in(line)) {
      out.add(line, Use::executed, "", "the formatter acts on this line");
      continue;
    }
    for (const std::string_view target : all_matches(link, line))
      out.add(target, Use::loaded, "", "it is the target of a link");
  }
}

}  // namespace diffcause
