// What a program does with each literal in it. From the literal we work outwards, one pair of brackets at a time:
//
//     info = {"built": Date("2024-03-01")}      converted, bound to `built`, and that to `info`: a setting
//     purge({"built": Date("2024-03-01")})      the same, and then handed to an unknown function: executed
//
// An *item* is what stands between two commas or semicolons in one pair of brackets. A value that is bound to a
// variable has the gravest use among the other mentions of that variable in the file.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/language/tokens.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace language {
namespace {

using Type = Token::Type;

// These bound the work for one literal. Beyond them it counts as executed.
constexpr std::size_t longest_item = 64;
constexpr std::size_t deepest_item = 12;
constexpr std::size_t most_mentions = 200;
constexpr std::size_t most_aliases = 8;
constexpr std::size_t most_keys = 4;
// Tokens take ten times the room of their text.
constexpr std::size_t largest_program = 16 * mebibyte;

struct Finding {
  Use use = Use::executed;
  std::string key;
  std::string witness;
  std::string_view variable;  ///< the token that names it, if the value is bound to one
};

/// The tokens of an item, with one for each group in brackets: its opening.
using Item = std::vector<std::size_t>;

std::string_view unquoted(std::string_view text) { return trim(text, "\"'`"); }

bool prints(std::string_view function) {
  static const Regex names(
      R"((?i)^(?:[ef]?print(?:f|ln)?|f?puts|echo|say|writeline|cout|cerr|log|info|debug|warn(?:ing)?|message)$)");
  return names.found_in(function);
}

/// Whether its result is just its arguments in another form.
bool converts(std::string_view function) {
  static const Regex names(
      R"((?i)^(?:(?:local|offset|zoned)?(?:date|time|datetime)(?:offset)?|timestamp|instant|parse|of|ofepoch\w+|from(?:string|isoformat|timestamp)?)"
      R"(|valueof|unix|uuid|guid|path|str|string|qstring\w*|text|_t?|l|some|format|s?sprintf|dict|array|freeze|\w*(?:build|version)_?info)$)");
  return names.found_in(function);
}

class ProgramReader {
 public:
  ProgramReader(std::string_view text, const Syntax& syntax, Readings& out)
      : syntax_(syntax), out_(out), source_(text, syntax, out), tokens_(source_.so_far()), whole_(text) {}

  void run() {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i].type != Type::literal) continue;
      if (out_.is_past(tokens_[i].text)) return;
      if (!out_.wants(tokens_[i].text)) continue;
      Finding finding = finding_for(i);
      if (finding.use == Use::setting && !finding.variable.empty()) follow(finding);
      // A date can be several numbers, as in `date(2024, 3, 1)`.
      const std::string_view first = tokens_[i].text;
      while (is_number(i) && is_number(i + 2) && tokens_[i + 1].text.size() == 1 && is_one_of(text(i + 1), ", - . : /"))
        i += 2;
      if (finding.use != Use::executed || !finding.key.empty() || !finding.witness.empty())
        out_.add(spanning(first, tokens_[i].text), finding.use, std::move(finding.key), std::move(finding.witness));
    }
  }

 private:
  [[nodiscard]] std::string_view text(std::size_t i) const { return i < tokens_.size() ? tokens_[i].text : ""; }
  [[nodiscard]] bool is(std::size_t i, Type type) const { return i < tokens_.size() && tokens_[i].type == type; }
  [[nodiscard]] bool is_number(std::size_t i) const {
    return is(i, Type::literal) && !text(i).empty() && is_digit(text(i).front());
  }

  /// As docopt does, which makes a parser of one.
  [[nodiscard]] bool reads_docstrings() const {
    if (!reads_docstrings_) reads_docstrings_ = whole_.find("__doc__") != std::string_view::npos;
    return *reads_docstrings_;
  }

  /// Empty if it is too long.
  [[nodiscard]] Item item_around(std::size_t index) const {
    std::size_t first = index;
    for (std::size_t count = 0; first > 0 && !is(first - 1, Type::end) && !is(first - 1, Type::open); ++count) {
      if (count == longest_item) return {};
      first = is(first - 1, Type::close) && tokens_[first - 1].partner != Token::none ? tokens_[first - 1].partner
                                                                                      : first - 1;
    }
    Item item;
    for (std::size_t i = first; i < tokens_.size() && !is(i, Type::end) && (i < index || !is(i, Type::close)); ++i) {
      if (item.size() == 2 * longest_item) return {};
      item.push_back(i);
      if (is(i, Type::open)) i = std::min<std::size_t>(tokens_[i].partner, tokens_.size());
    }
    return item;
  }

  /// Whether these tokens only join and convert values, and neither compare nor choose.
  [[nodiscard]] bool is_plain(std::span<const std::size_t> value) const {
    return std::ranges::all_of(value, [this](std::size_t i) {
      return is(i, Type::symbol) ? is_one_of(text(i), "+ - . % & * @ $ ~ \\ :: : / ! <<")
                                 : !is_one_of(text(i), "if unless while until in eq ne lt gt le ge case when and or");
    });
  }

  /// The token that names what is declared, as in `const char *name[]`, `name: &str`, `name string` or `x["name"]`.
  [[nodiscard]] std::string_view name_in(std::span<const std::size_t> head) const {
    const auto colon =
        std::ranges::find_if(head, [this](std::size_t i) { return text(i) == ":" && is(i - 1, Type::word); });
    for (auto token = std::make_reverse_iterator(colon); token != head.rend(); ++token) {
      if (text(*token) == "[" && is(*token + 1, Type::literal) && !is_number(*token + 1)) return text(*token + 1);
      const bool is_type = is_one_of(text(*token), "string int int64 uint64") && is(*token - 1, Type::word);
      if ((is(*token, Type::word) && !is_type) || is(*token, Type::literal)) return text(*token);
    }
    return {};
  }

  struct Binding {
    std::string_view name;
    std::span<const std::size_t> value;
    bool is_variable = false;  ///< and no key of a table, or argument of a call
  };

  [[nodiscard]] std::optional<Binding> binding_in(std::span<const std::size_t> item, std::size_t index) const {
    const std::size_t parent = tokens_[index].parent;
    const std::size_t place = std::ranges::find(item, index) - item.begin();
    if (!syntax_.has_bindings) return std::nullopt;
    for (std::size_t i = std::min(place, item.size()); i-- > 1;) {
      const bool assigns = is_one_of(text(item[i]), "= := <-");
      const bool maps = text(item[i]) == "=>" || (text(item[i]) == ":" && i == 1 && parent != Token::none);
      if (assigns || maps) return Binding{name_in(item.first(i)), item.subspan(i + 1), assigns && text(parent) != "("};
    }
    // As in `#define name 1`, `(defconst name 1)` and `set(name 1)`.
    const std::size_t verb = text(item.front()) == "#" ? 1 : 0;
    if (place > verb + 1 &&
        is_one_of(text(item[verb]), "define set def defconst defconstant defvar defparameter setq")) {
      std::size_t last = verb + 1;
      while (last + 2 < place && text(item[last + 1]) == "-") last += 2;
      return Binding{spanning(text(item[verb + 1]), text(item[last])), item.subspan(last + 1), true};
    }
    if (place > 0 && is_one_of(callee_of(parent), "set SET")) return Binding{text(item.front()), item.subspan(1), true};
    return std::nullopt;
  }

  [[nodiscard]] std::string_view callee_of(std::size_t open) const {
    if (text(open) != "(") return {};
    const std::size_t name = open - (text(open - 1) == "!" ? 2 : 1);
    return is(name, Type::word) && !is_one_of(text(name), "return yield") ? text(name) : "";
  }

  /// The name in `define("name", value)`, where `first` starts the value.
  [[nodiscard]] std::string_view name_before(std::size_t first) const {
    const bool is_second =
        text(first - 1) == "," && text(first - 3) == "(" && !is_number(first - 2) && !is(first - 2, Type::symbol);
    return is_second ? text(first - 2) : "";
  }

  /// What an item does that binds nothing, if it is a whole statement.
  [[nodiscard]] std::optional<Finding> statement_use(const Item& item, std::size_t index) const {
    const std::size_t parent = tokens_[index].parent;
    if (item.size() <= 2 && parent == Token::none &&
        (text(index).starts_with(R"(""")") || text(index).starts_with("'''")))
      return reads_docstrings() ? Finding{Use::data, "", "the program reads its docstrings"} : Finding{Use::prose};
    if (!is_plain(item)) return Finding();
    const std::size_t verb = item.front() + (text(item.front() + 1) == "::" ? 2 : 0);
    if (verb < index && prints(text(verb)) && text(verb + 1) != ".") return Finding{Use::log, "", "it is printed"};
    if (text(item.front()) != "return") return std::nullopt;
    const bool is_body = text(parent) == "{" && is(parent - 1, Type::close) &&
                         parent + 1 + (is(parent + 1, Type::end) ? 1 : 0) == item.front();
    return is_body ? Finding{Use::setting, std::string(callee_of(tokens_[parent - 1].partner))} : Finding{Use::data};
  }

  /// As in `#line 3 "a.y"` or `# 3 "a.y"`. It can stand in the middle of a statement, as bison's do after `case 2:`.
  [[nodiscard]] bool is_in_line_directive(std::size_t index) const {
    const std::size_t number = is_number(index) ? index : index - 1;
    const std::size_t sign = number - (text(number - 1) == "line" ? 2 : 1);
    return is_number(number) && text(sign) == "#" && spanning(text(sign), text(index)).find('\n') == std::string::npos;
  }

  [[nodiscard]] Finding finding_for(std::size_t index) const {
    if (is_in_line_directive(index)) return {Use::debug};
    std::string key;
    std::size_t keys = 0;
    const auto bind = [&](std::string_view name) {
      if (++keys <= most_keys) key = std::string(unquoted(name).substr(0, 100)) + (key.empty() ? "" : "/" + key);
    };
    for (std::size_t depth = 0; depth < deepest_item; ++depth) {
      const Item item = item_around(index);
      if (item.empty()) break;
      if (const std::optional<Binding> binding = binding_in(item, index)) {
        if (!is_plain(binding->value)) break;
        bind(binding->name);
        if (binding->is_variable) return {Use::setting, key, "", binding->name};
      } else if (text(index + 1) == ":" && index == item.front() && depth == 0) {
        break;
      } else if (std::optional<Finding> finding = statement_use(item, index)) {
        if (!key.empty()) finding->key = finding->key.empty() ? key : finding->key + "/" + key;
        return *finding;
      }

      const std::size_t open = tokens_[index].parent;
      // A table that is the whole statement is data for some other program, as JSON is.
      if (open == Token::none)
        return {depth > 0 && (item.size() == 1 || text(item.front()) == "export") && text(index) != "(" ? Use::setting
                                                                                                        : Use::executed,
                key};
      const std::string_view callee = callee_of(open);
      if (prints(callee)) return {Use::log, key, "it is printed"};
      if (!callee.empty() && !converts(callee)) {
        const std::string_view name = name_before(item.front());
        if (!name.empty()) bind(name);
        if (!name.empty() && is_one_of(callee, "define put set setProperty setenv AC_DEFINE AC_SUBST"))
          return {Use::setting, key, "", unquoted(name)};
        return {Use::executed, key, fmt::format("it is passed to {}", callee)};
      }
      index = open;
    }
    return {Use::executed, key};
  }

  /// Reads on to the token at `index`, if there is one.
  bool reaches(std::size_t index) {
    while (index >= tokens_.size()) {
      if (!source_.read_next_statement()) return false;
    }
    return true;
  }

  /// Whether the token takes the value of the variable `name`, and does not just declare it or hand it out.
  [[nodiscard]] bool reads(std::size_t index, std::string_view name) const {
    const std::string_view token = text(index);
    const bool is_mention = is(index, Type::literal) ? token.size() > name.size() && !expansions_of(name, token).empty()
                                                     : token == name && token.data() != name.data();
    if (!is_mention || is_one_of(text(index + 1), "= :=")) return false;
    const Item item = item_around(index);
    if (item.empty()) return true;
    // A colon follows a key or a declaration, but also Python's conditions, `case`, `?` and the start of a slice.
    if (text(index + 1) == ":" && item.front() == index && text(tokens_[index].parent) != "[") return false;
    const std::string_view verb = text(item.front() + (text(item.front()) == "#" ? 1 : 0));
    return !is_one_of(verb, "export extern global our ifdef ifndef undef endif define") || binding_in(item, index);
  }

  /// The first mention that does more than print or bind a variable, or any other that gets its value.
  [[nodiscard]] std::string_view first_action_on(std::string_view variable) {
    std::size_t mentions = 0;
    std::vector<std::string_view> names = {unquoted(variable)};
    for (std::size_t next = 0; next < names.size(); ++next) {
      for (std::size_t i = 0; reaches(i); ++i) {
        if (!reads(i, names[next])) continue;
        const Finding finding = finding_for(i);
        const std::string_view alias = unquoted(finding.variable);
        if (!alias.empty() && std::ranges::count(names, alias) == 0) names.push_back(alias);
        if (finding.use == Use::executed || ++mentions > most_mentions || names.size() > most_aliases) return text(i);
      }
    }
    return {};
  }

  void follow(Finding& finding) {
    auto known = actions_.find(finding.variable);
    if (known == actions_.end()) {
      if (actions_.size() == most_followed_names) {
        finding.use = Use::executed;
        return;
      }
      const std::string_view action = first_action_on(finding.variable);
      known = actions_.emplace(finding.variable, action.empty() ? "" : out_.used_at(finding.variable, action)).first;
    }
    if (known->second.empty()) return;
    finding.use = Use::executed;
    finding.witness = known->second;
  }

  const Syntax& syntax_;
  Readings& out_;
  Tokens source_;
  const std::vector<Token>& tokens_;
  std::string_view whole_;
  mutable std::optional<bool> reads_docstrings_;
  std::map<std::string_view, std::string> actions_;  ///< the witness for each variable; empty if nothing acts on it
};

}  // namespace
}  // namespace language

void lex_program(std::string_view text, const Syntax& syntax, Readings& out) {
  if (text.size() <= language::largest_program && out.wants(text)) language::ProgramReader(text, syntax, out).run();
}

}  // namespace diffcause
