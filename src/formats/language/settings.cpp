// Files that bind a key to a value on each line: INI, properties, YAML, TOML, makefiles and their like. A value can go
// on over further lines, in which `#` opens no comment: after a backslash, in TOML's triple quotes, and in a block of
// YAML. A line that is neither a comment nor a binding is a directive, and so is executed.

#include <algorithm>
#include <map>

#include "formats/language/language.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t most_keys = 4;
constexpr std::size_t longest_key = 200;

class SettingsReader {
 public:
  SettingsReader(std::string_view text, const Syntax& syntax, Readings& out)
      : text_(text), syntax_(syntax), out_(out) {}

  void run() {
    for (std::string_view rest = text_; !rest.empty() && !out_.is_past(rest);) {
      const std::string_view line = take_line(rest);
      const std::size_t indent = line.find_first_not_of(" \t");
      if (indent == npos) continue;
      if (block_indent_ && indent > *block_indent_) continue;
      block_indent_.reset();
      if (!open_quote_.empty() || is_continued_) {
        if (line.find(open_quote_) != npos) open_quote_ = {};
        is_continued_ = line.ends_with('\\');
      } else {
        read_line(line.substr(indent), indent);
      }
    }
  }

 private:
  struct Level {
    std::size_t indent = 0;
    std::string_view key;
  };

  [[nodiscard]] bool is_comment(std::string_view text) const {
    return std::ranges::any_of(
        syntax_.comments, [text](const Delimiters& kind) { return !kind.open.empty() && text.starts_with(kind.open); });
  }

  void read_line(std::string_view line, std::size_t indent) {
    static const Regex section(R"(\A\[+\K[^\]=,]+(?=\]+\s*\z))");
    static const Regex key(
        R"(\A(?:(?:export|override|set|ENV|ARG|LABEL|%define|%global)\s+)?["']?\K[\w.][\w. -]*?(?=["']?\s*(?:[:?+]?=|:(?:\s|\z))))");
    static const Regex binder(R"(\A["']?\s*(?:[:?+]?=|:)\s*)");
    if (is_comment(line)) return out_.add_comment(line);
    is_continued_ = line.ends_with('\\');
    if (const auto name = syntax_.nests_by_indent ? std::nullopt : section.find(line)) {
      levels_ = {{0, *name}};
      sections_ = 1;
      return;
    }

    const std::size_t dashes = syntax_.nests_by_indent && line.starts_with("- ") ? 2 : 0;
    line.remove_prefix(dashes);
    while (levels_.size() > sections_ && levels_.back().indent >= indent + dashes) levels_.pop_back();
    const std::optional<std::string_view> name = key.find(line.substr(0, longest_key));
    if (name) {
      levels_.push_back({indent + dashes, *name});
      line.remove_prefix(position_in(line, *name) + name->size());
      line.remove_prefix(binder.find(line).value_or("").size());
    }
    if (name || syntax_.nests_by_indent) read_value(line, indent);
    if (name && !syntax_.nests_by_indent) levels_.pop_back();
  }

  /// Where a language has quotes, a comment can follow a value.
  std::string_view without_comment(std::string_view value) {
    for (std::size_t at = 0; !syntax_.strings.front().open.empty() && at < value.size(); ++at) {
      const std::string_view rest = value.substr(at);
      if (is_comment(rest) && (at == 0 || value[at - 1] == ' ')) {
        out_.add_comment(rest);
        return trim_end(value.substr(0, at));
      }
      const auto* quote = std::ranges::find_if(syntax_.strings, [rest](const Delimiters& kind) {
        return !kind.open.empty() && rest.starts_with(kind.open);
      });
      if (quote == syntax_.strings.end()) continue;
      const bool opens_value = at == 0;
      for (at += quote->open.size(); at < value.size() && !value.substr(at).starts_with(quote->close); ++at)
        at += value[at] == '\\' ? 1 : 0;
      if (at >= value.size() && opens_value) open_quote_ = quote->close;
      at += quote->close.size() - 1;
    }
    return value;
  }

  void read_value(std::string_view line, std::size_t indent) {
    static const Regex block(R"(\A[|>][-+\d]*\z)");
    const std::string_view value = without_comment(line);
    if (syntax_.nests_by_indent && block.found_in(value)) block_indent_ = indent;
    if (!out_.wants(value)) return;

    std::string key;
    for (const Level& level : std::span(levels_).last(std::min(levels_.size(), most_keys)))
      key.append(key.empty() ? "" : "/").append(level.key);
    const std::string_view name = levels_.empty() ? "" : levels_.back().key;
    if (!actions_.contains(name) && actions_.size() == most_followed_names) return;
    const auto [action, is_new] = actions_.try_emplace(name);
    if (const auto mentions = is_new ? expansions_of(name, text_) : std::vector<std::string_view>(); !mentions.empty())
      action->second = out_.used_at(name, mentions.front());
    out_.add(value, action->second.empty() ? Use::setting : Use::executed, std::move(key), action->second);
  }

  std::string_view text_;
  const Syntax& syntax_;
  Readings& out_;
  std::vector<Level> levels_;
  std::size_t sections_ = 0;  ///< how many of the levels are sections, which no indent ends
  std::optional<std::size_t> block_indent_;
  std::string_view open_quote_;
  bool is_continued_ = false;
  std::map<std::string_view, std::string> actions_;  ///< the witness for each key; empty if the file never expands it
};

/// The cells of a row. A separator in quotes is a part of its cell (RFC 4180).
std::vector<std::string_view> cells_of(std::string_view row, char separator) {
  std::vector<std::string_view> cells;
  bool is_quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= row.size(); ++at) {
    if (at < row.size() && row[at] == '"') is_quoted = !is_quoted;
    if (at < row.size() && (row[at] != separator || is_quoted)) continue;
    cells.push_back(row.substr(start, at - start));
    start = at + 1;
  }
  return cells;
}

}  // namespace

void lex_settings(std::string_view text, const Syntax& syntax, Readings& out) {
  SettingsReader(text, syntax, out).run();
}

void lex_table(std::string_view text, const Syntax& /*syntax*/, Readings& out) {
  std::string_view heading = take_line(text);
  for (; heading.starts_with("# ") && !text.empty(); heading = take_line(text)) out.add_comment(heading);
  const char separator = heading.find('\t') != npos ? '\t' : heading.find(';') != npos ? ';' : ',';
  const std::vector<std::string_view> columns = cells_of(heading, separator);
  while (!text.empty() && !out.is_past(text)) {
    const std::string_view row = take_line(text);
    if (!out.wants(row)) continue;
    const std::vector<std::string_view> cells = cells_of(row, separator);
    for (std::size_t i = 0; i < std::min(cells.size(), columns.size()); ++i)
      out.add(cells[i], Use::setting, std::string(trim(columns[i], "\" ").substr(0, longest_key)));
  }
}

}  // namespace diffcause
