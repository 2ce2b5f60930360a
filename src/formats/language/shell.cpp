// The shell has no literals: every word is a string, and the first word of a command says what becomes of the others.
// `#` opens a comment only at the start of a word, and not in quotes or a here-document (POSIX, chapter 2.3).

#include <algorithm>
#include <map>
#include <utility>

#include "formats/language/language.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// A word, a comment or a here-document that the shell does not simply execute.
struct Piece {
  std::string_view text;
  Use use = Use::executed;
  std::string_view variable;
};

struct Word {
  std::string_view text;
  bool runs_a_command = false;  ///< as `$(date)` does
};

class ShellReader {
 public:
  ShellReader(std::string_view text, Readings& out) : text_(text), out_(out) {}

  void run() {
    while (at_ < text_.size()) step();
    end_command();
    std::ranges::sort(pieces_, {}, [](const Piece& piece) { return piece.text.data(); });
    for (const Piece& piece : pieces_) {
      if (out_.wants(piece.text)) add(piece);
    }
  }

 private:
  void step() {
    static const Regex heredoc(R"(\A<<(?!<)-?[ \t]*[\\"']?\K[\w.-]+)");
    static const Regex to_standard_error(R"(\A1?>&2)");
    const std::string_view rest = text_.substr(at_);
    const char c = rest.front();
    if (c == ' ' || c == '\t' || c == '\r' || rest.starts_with("\\\n")) {
      at_ += c == '\\' ? 2 : 1;
    } else if (c == '#') {
      pieces_.push_back({rest.substr(0, rest.find('\n')), Use::comment});
      at_ += pieces_.back().text.size();
    } else if (const auto redirection =
                   c == '>' || c == '1' ? to_standard_error.find(rest.substr(0, 4)) : std::nullopt) {
      at_ += redirection->size();
    } else if (c == '<' || c == '>') {
      if (const auto tag = heredoc.find(rest.substr(0, 200))) heredocs_.push_back(*tag);
      is_redirected_ = is_redirected_ || c == '>';
      at_ += rest.starts_with("<<<") ? 3 : rest.starts_with("<<") ? 2 : 1;
    } else if (std::string_view("\n;&|()").find(c) != npos) {
      is_redirected_ = is_redirected_ || (c == '|' && !rest.starts_with("||"));
      at_ += rest.starts_with("||") ? 2 : 1;
      const bool prints_input = c == '\n' && !is_redirected_ && words_.size() == 2 && words_.front().text == "cat";
      end_command();
      if (c == '\n') take_heredocs(prints_input);
    } else {
      words_.push_back(take_word());
    }
  }

  Word take_word() {
    const std::size_t start = at_;
    bool runs_a_command = false;
    std::string closers;
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      const char inside = closers.empty() ? '\0' : closers.back();
      if (closers.empty() && std::string_view(" \t\r\n;&|()<>").find(c) != npos) break;
      if (!closers.empty() && c == inside) {
        closers.pop_back();
      } else if (inside == '\'') {
        continue;
      } else if (c == '\\') {
        ++at_;
      } else if (c == '`' || text_.substr(at_).starts_with("$(")) {
        runs_a_command = true;
        closers += c == '`' ? '`' : ')';
        at_ += c == '`' ? 0 : 1;
      } else if (inside != '"' && (c == '"' || c == '\'' || c == '(')) {
        closers += c == '(' ? ')' : c;
      }
    }
    at_ = std::min(at_, text_.size());
    return {text_.substr(start, at_ - start), runs_a_command};
  }

  void take_heredocs(bool are_printed) {
    for (const std::string_view tag : std::exchange(heredocs_, {})) {
      std::string_view lines = text_.substr(at_);
      while (!lines.empty()) {
        const std::string_view line = take_line(lines);
        if (trim(line, "\t") == tag) break;
        if (are_printed && line.find("$(") == npos && line.find('`') == npos) pieces_.push_back({line, Use::log});
      }
      at_ = text_.size() - lines.size();
    }
  }

  void end_command() {
    static const Regex assignment(R"(\A[A-Za-z_]\w*(?==))");
    const std::vector<Word> words = std::exchange(words_, {});
    const bool is_redirected = std::exchange(is_redirected_, false);
    auto first = std::ranges::find_if(words, [](const Word& word) { return !is_one_of(word.text, "then else do {"); });
    if (first == words.end()) return;
    if (is_one_of(first->text, "echo printf")) {
      if (!is_redirected && words.end() - first > 1 && std::ranges::none_of(words, &Word::runs_a_command))
        pieces_.push_back({spanning(std::next(first)->text, words.back().text), Use::log});
      return;
    }
    if (is_one_of(first->text, "export readonly local declare typeset"))
      first = std::find_if(first + 1, words.end(), [](const Word& word) { return !word.text.starts_with('-'); });
    // Before a command, an assignment is an argument of that.
    if (!std::all_of(first, words.end(), [](const Word& word) { return assignment.found_in(word.text); })) return;
    for (; first != words.end(); ++first) {
      const std::string_view name = *assignment.find(first->text);
      if (!first->runs_a_command) pieces_.push_back({first->text.substr(name.size() + 1), Use::setting, name});
    }
  }

  /// Empty if every mention of it is printed.
  [[nodiscard]] std::string first_action_on(std::string_view variable) const {
    for (const std::string_view mention : expansions_of(variable, text_)) {
      const auto after =
          std::ranges::upper_bound(pieces_, mention.data(), {}, [](const Piece& piece) { return piece.text.data(); });
      if (after == pieces_.begin() || std::prev(after)->text.end() < mention.end() ||
          std::prev(after)->use == Use::setting)
        return out_.used_at(variable, mention);
    }
    return {};
  }

  void add(const Piece& piece) {
    if (piece.use == Use::comment) return out_.add_comment(piece.text);
    if (piece.use == Use::log) return out_.add(piece.text, Use::log, "", "it is printed");
    if (!actions_.contains(piece.variable) && actions_.size() == most_followed_names) return;
    const auto [action, is_new] = actions_.try_emplace(piece.variable);
    if (is_new) action->second = first_action_on(piece.variable);
    out_.add(piece.text, action->second.empty() ? Use::setting : Use::executed, std::string(piece.variable),
             action->second);
  }

  std::string_view text_;
  Readings& out_;
  std::size_t at_ = 0;
  std::vector<Word> words_;  ///< of the command so far
  bool is_redirected_ = false;
  std::vector<std::string_view> heredocs_;  ///< the words that end those that start on the next line
  std::vector<Piece> pieces_;
  std::map<std::string_view, std::string> actions_;
};

}  // namespace

void lex_shell(std::string_view text, const Syntax& /*syntax*/, Readings& out) { ShellReader(text, out).run(); }

}  // namespace diffcause
