#include "compare/makers.h"

#include <algorithm>
#include <array>

#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

// Generators sign at the top or at the bottom. What stands in between is the document, which may speak of any tool.
constexpr std::size_t margin = 4 * kibibyte;
constexpr std::size_t longest_answer = kibibyte;
constexpr std::size_t longest_statement = 160;

void add_line(std::string& lines, std::string_view statement) {
  const std::string line = as_one_line(std::string(trim(statement.substr(0, longest_statement)))) + "\n";
  if (lines.size() < longest_answer && lines.find(line) == std::string::npos) lines += line;
}

void add_statements(std::string& lines, std::string_view text) {
  // Few texts have a statement. PCRE2 looks for a fixed start many times faster than for a choice of words.
  static const Regex participle(R"((?i)ed (?<=ated |uced |ered )(?:by|with|using|from|automatically|on|at) )");
  static const Regex noun(R"((?i)ator["': ])");
  if (!participle.found_in(text) && !noun.found_in(text)) return;
  static const Regex sentence(R"((?xi)
      \b (?: (?:auto-?)?generated | created | produced | powered ) \b (?: [ ] automatically | [ ] (?:on|at) [ ] [^\n<]{1,60}? )?
         [ ] (?: by | with | using | from ) [ ] (?: <a\b[^<>\n]{0,120}> )? [^\x00-\x1f<>]{1,100}
    | \b (?: Creator | Generator ) : [ ]{1,8} [^\x00-\x1f<>]{1,100} )");
  static const Regex meta(R"((?i)<meta name=["']?generator["']? content=["']\K[^"'\n]{1,100})");
  static const Regex link("<a[^<>]*>");
  for (const std::string_view found : all_matches(sentence, text)) add_line(lines, replace_matches(link, found, ""));
  for (const std::string_view found : all_matches(meta, text)) add_line(lines, "Generator: " + std::string(found));
}

/// Some generators do not sign, or leave that to a theme, but write what no other does.
void add_traces(std::string& lines, std::string_view start) {
  struct Trace {
    Regex sign;
    std::string_view maker;
  };
  static const auto traces = std::to_array<Trace>({
      {Regex(R"(_static/(?:documentation_options|doctools)\.js|\ASearch\.setIndex\(|\A# Sphinx )"), "Sphinx"},
      {Regex(R"(\\doxy(?:sub)*section\b|\\begin\{Doxy|<doxygen(?:index)? |<tagfile doxygen)"), "Doxygen"},
      {Regex(R"(<!DOCTYPE QDOCINDEX>)"), "QDoc"},
      {Regex(R"(<dc:title>Matplotlib v)"), "Matplotlib"},
      {Regex(R"((?s)\A(?:\x00\x01\x00\x00|OTTO|true|wOF[F2]).{8,1000}?FFTM)"), "FontForge"},
  });
  for (const Trace& trace : traces) {
    if (trace.sign.found_in(start)) add_line(lines, "Generator: " + std::string(trace.maker));
  }
}

bool is_compiled_by_rustc(const Description& description) {
  const auto names_rustc = [](const Field& field) { return field.value.starts_with("rustc version "); };
  return std::ranges::any_of(description.views, [&](const View& view) {
    return view.title.find("=.comment") != std::string::npos && view.fields &&
           std::ranges::any_of(view.fields(), names_rustc);
  });
}

}  // namespace

std::string makers_in(std::string_view text) {
  const std::string_view start = text.size() <= 2 * margin ? text : text.substr(0, margin);
  std::string lines;
  add_traces(lines, start);
  add_statements(lines, start);
  if (start.size() < text.size()) add_statements(lines, text.substr(text.size() - margin));
  return lines;
}

std::string makers_of(const File& file, const Format& format, const Description& description) {
  constexpr std::string_view metadata_root{"BSJB\1\0\1\0", 8};
  if (format.id == "pe" && file.bytes.view().find(metadata_root) != std::string_view::npos) return "Generator: .NET\n";
  if (format.id == "elf" && is_compiled_by_rustc(description)) return "Generator: rustc\n";
  // The bytes of a container or a program would speak for what is packed in it.
  if (format.shape != Format::Shape::single || description.program) return {};
  if (format.id != "pdf" && format.id != "png") return makers_in(file.bytes.view());

  static const Regex own_field(R"(^(?:/Info/|tEXt |/Root/Metadata \w+:)\K\w+\z)");
  std::string lines;
  for (const View& view : description.views) {
    for (const Field& field : view.fields ? view.fields() : Fields()) {
      if (field.kind != Kind::toolchain) continue;
      if (const std::optional<std::string_view> name = own_field.find(field.name))
        add_line(lines, std::string(*name) + ": " + field.value);
    }
  }
  return lines;
}

}  // namespace diffcause
