// One tokenizer for all languages of the family of C, Python and Lisp, driven by their comments and quotes. The
// mistake that must not happen is to take code for a comment, so it knows each way in which the opening of a comment
// can stand inside something else: strings, characters, regular expressions and here-documents.

#include "formats/language/tokens.h"

#include <algorithm>
#include <ranges>

#include "io/bytes.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause::language {
namespace {

using Type = Token::Type;
constexpr std::size_t npos = std::string_view::npos;
// Minified code is where the tokenizer errs most, and it has no comments at the ends of its long lines.
constexpr std::size_t longest_trailing_comment = 500;
constexpr std::size_t longest_pattern = 500;

constexpr bool is_among(char c, std::string_view characters) {
  return std::ranges::any_of(characters, [c](char other) { return other == c; });
}

constexpr std::array<bool, 256> word_characters = [] {
  std::array<bool, 256> table{};
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = is_word_character(static_cast<char>(i));
  return table;
}();

bool may_name_variable(const Token& token) {
  using namespace std::string_view_literals;
  if (token.type == Type::word) return token.text != "true"sv && token.text != "false"sv && token.text != "null"sv;
  return token.type == Type::literal && std::ranges::any_of(token.text, [](char c) { return is_among(c, "${%"); });
}

/// The operators of two characters that the readers tell from their halves.
constexpr bool is_operator(char first, char second) {
  switch (second) {
    case '=': return is_among(first, "=!<>:");
    case '>': return first == '=' || first == '-';
    case '-': return first == '<';
    default: return first == second && is_among(first, ":<&|");
  }
}

}  // namespace

class Tokens::Tokenizer {
 public:
  Tokenizer(std::string_view text, const Syntax& syntax, Readings& out) : text_(text), syntax_(syntax), out_(out) {
    const auto note = [this](const Delimiters& kind) {
      if (!kind.open.empty()) may_open_.at(static_cast<std::uint8_t>(kind.open.front())) = true;
    };
    std::ranges::for_each(syntax.comments, note);
    std::ranges::for_each(syntax.strings, note);
    tokens_.reserve(std::min(text_.size() / 4, mebibyte));
  }

  [[nodiscard]] const std::vector<Token>& tokens() const { return tokens_; }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }

  /// Reads up to the end of a line on which an outermost statement ends. No reader looks across that.
  void read_statement() {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (c == ' ' || c == '\t' || c == '\r') {
        ++at_;
      } else if (c == '\n') {
        end_line();
        if (parent_ == Token::none && !tokens_.empty() && tokens_.back().type == Type::end &&
            tokens_.back().text != ",")
          return;
      } else if (!may_open_.at(static_cast<std::uint8_t>(c)) || !(take_comment() || take_string())) {
        is_word_character(c) ? take_word() : take_symbol();
      }
    }
  }

 private:
  [[nodiscard]] bool starts_line() const { return tokens_.size() == tokens_before_line_; }

  void add(Type type, std::size_t size) {
    at_ += tokens_.emplace_back(text_.substr(at_, size), type, parent_).text.size();
  }

  /// What a table of plain values holds matters only if it has changed. JSON can have millions of them.
  void forget_inside(std::uint32_t open) {
    if (tokens_[open].text != "{" || open < tokens_to_keep_) return;
    if (std::ranges::any_of(std::span(tokens_).subspan(open) | std::views::reverse, may_name_variable) ||
        out_.wants(spanning(tokens_[open].text, rest().substr(0, 1)))) {
      tokens_to_keep_ = tokens_.size();
      return;
    }
    tokens_.resize(open + 1);
    tokens_before_line_ = std::min<std::size_t>(tokens_before_line_, open);
  }

  [[nodiscard]] bool continues_statement() const {
    const Token& last = tokens_.back();
    const std::string_view line = text_.substr(at_ + 1);
    const std::string_view next(std::ranges::find_if(line, [](char c) { return !is_among(c, " \t\r"); }), line.end());
    if (last.text == "\\" || in_directive_) return last.text == "\\";
    return last.type == Type::symbol || (parent_ != Token::none && tokens_[parent_].text != "{") ||
           (!next.empty() && is_among(next.front(), ".+?:&|<>=") && !next.starts_with("<?"));
  }

  void end_line() {
    if (!tokens_.empty() && tokens_.back().type != Type::end && !continues_statement()) {
      add(Type::end, 1);
      in_directive_ = false;
    } else {
      ++at_;
    }
    if (!heredoc_.empty()) take_heredoc();
    tokens_before_line_ = tokens_.size();
  }

  void take_heredoc() {
    std::string_view lines = rest();
    while (!lines.empty() && trim(take_line(lines), " \t;,)") != heredoc_) {
    }
    heredoc_ = {};
    add(Type::literal, rest().size() - lines.size());
    add(Type::end, 0);
  }

  bool take_comment() {
    const auto* kind = std::ranges::find_if(syntax_.comments, [this](const Delimiters& known) {
      return !known.open.empty() && rest().starts_with(known.open);
    });
    if (kind == syntax_.comments.end()) return false;
    const char before = at_ == 0 ? '\n' : text_[at_ - 1];
    // `$#list` and `s#a#b#` are no comments, and documentation starts only at the start of a line.
    if ((kind->open == "#" && !is_among(before, " \t\n")) || (kind->open.front() == '=' && before != '\n'))
      return false;
    const std::size_t close = text_.find(kind->close, at_ + kind->open.size());
    const std::size_t end = close == npos ? text_.size() : close + (kind->close == "\n" ? 0 : kind->close.size());
    const bool is_doubtful = kind->close == "\n" ? !starts_line() && end - at_ > longest_trailing_comment
                                                 : close == npos && kind->open.front() != '=';
    if (!is_doubtful) out_.add_comment(text_.substr(at_, end - at_));
    at_ = end;
    return true;
  }

  bool take_string() {
    const auto* kind = std::ranges::find_if(syntax_.strings, [this](const Delimiters& known) {
      return !known.open.empty() && rest().starts_with(known.open);
    });
    if (kind == syntax_.strings.end()) return false;
    std::size_t end = at_ + kind->open.size();
    for (; end < text_.size() && (text_[end] != '\n' || kind->spans_lines); ++end) {
      if (text_[end] == kind->close.front() && text_.substr(end).starts_with(kind->close)) {
        end += kind->close.size();
        break;
      }
      if (text_[end] == '\\' && kind->has_escapes) ++end;
    }
    add(Type::literal, end - at_);
    return true;
  }

  void take_word() {
    const std::string_view text = rest();
    add(is_digit(text.front()) ? Type::literal : Type::word, std::ranges::find_if_not(text, [](char c) {
                                                               return word_characters[static_cast<std::uint8_t>(c)];
                                                             }) - text.begin());
  }

  [[nodiscard]] bool expects_operand() const {
    if (tokens_.empty()) return true;
    const Token& last = tokens_.back();
    return last.type == Type::word
               ? is_one_of(last.text, "return case typeof in if unless when and or not split grep m qr s")
               : last.type != Type::literal && last.type != Type::close;
  }

  /// The size of the character or regular expression that starts here, if one does.
  [[nodiscard]] std::size_t literal_size() const {
    static const Regex character(R"(\A'(?:\\.[^'\n]{0,8}|[^\\'\n][\x80-\xbf]{0,3})')");
    static const Regex pattern(R"(\A/(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\[\n])++/)");
    const Regex* literal = text_[at_] == '\'' && syntax_.has_characters                     ? &character
                           : text_[at_] == '/' && syntax_.has_patterns && expects_operand() ? &pattern
                                                                                            : nullptr;
    return literal == nullptr ? 0 : literal->find(rest().substr(0, longest_pattern)).value_or("").size();
  }

  void close_bracket() {
    const std::uint32_t open = parent_;
    if (open != Token::none) {
      parent_ = tokens_[open].parent;
      tokens_[open].partner = static_cast<std::uint32_t>(tokens_.size());
    }
    add(Type::close, 1);
    tokens_.back().partner = open;
  }

  [[nodiscard]] std::string_view heredoc_word() const {
    static const Regex heredoc(R"(\A<<<?[~-]?(?:(?= ?["']) ?["']\K\w+|\K[A-Z_]\w*))");
    return heredoc.find(rest().substr(0, 80)).value_or("");
  }

  void take_symbol() {
    const char c = text_[at_];
    switch (c) {
      case '(':
      case '[':
      case '{':
        add(Type::open, 1);
        parent_ = static_cast<std::uint32_t>(tokens_.size() - 1);
        return;
      case '}':
        if (parent_ != Token::none) forget_inside(parent_);
        return close_bracket();
      case ')':
      case ']': return close_bracket();
      case ',':
      case ';': return add(Type::end, 1);
      case '#': in_directive_ = in_directive_ || (syntax_.has_preprocessor && starts_line()); break;
      case '<':
        if (syntax_.has_heredocs && heredoc_.empty()) heredoc_ = heredoc_word();
        break;
      case '\'':
      case '/':
        if (const std::size_t size = literal_size(); size > 0) return add(Type::literal, size);
        break;
      default: break;
    }
    add(Type::symbol, at_ + 1 < text_.size() && is_operator(c, text_[at_ + 1]) ? 2 : 1);
  }

  std::string_view text_;
  const Syntax& syntax_;
  Readings& out_;
  std::array<bool, 256> may_open_{};
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::size_t tokens_before_line_ = 0;
  std::size_t tokens_to_keep_ = 0;
  std::uint32_t parent_ = Token::none;
  bool in_directive_ = false;
  std::string_view heredoc_;  ///< the word that ends the one that starts on the next line
};

Tokens::Tokens(std::string_view text, const Syntax& syntax, Readings& out)
    : tokenizer_(std::make_unique<Tokenizer>(text, syntax, out)) {
  while (!out.is_past(tokenizer_->rest()) && read_next_statement()) {
  }
}

Tokens::~Tokens() = default;

bool Tokens::read_next_statement() {
  if (tokenizer_->rest().empty()) return false;
  tokenizer_->read_statement();
  return true;
}

const std::vector<Token>& Tokens::so_far() const { return tokenizer_->tokens(); }

}  // namespace diffcause::language
