#include "review/programs.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "io/matches.h"
#include "io/regex.h"
#include "io/text.h"
#include "model/wording.h"
#include "review/hunks.h"

namespace diffcause::review {
namespace {

/// Code that runs before `main` is a good place for a back door, so it is folded only if just the places that it refers
/// to moved.
bool is_start_up_code(const Difference& function) {
  static const Regex names("^(?:_start|_init|_fini|frame_dummy|__do_global_dtors_aux|(?:de)?register_tm_clones)$");
  static const Regex place(R"((?<=[a-z_])[-+]0x[\da-f]+| +# .*)");
  if (function.role == Difference::Role::stub) return true;
  if (function.role != Difference::Role::function || !names.found_in(function.left_title)) return false;
  Sides<std::string> code;
  for (const std::string_view line : split_lines(function.diff.view())) {
    if (line.starts_with("-\t")) code.left += replace_matches(place, line.substr(1), "");
    if (line.starts_with("+\t")) code.right += replace_matches(place, line.substr(1), "");
  }
  return code.left == code.right;
}

bool is_string(const Change& change) {
  const auto is_text = [](const std::optional<std::string>& value) {
    return std::ranges::all_of(value.value_or(""),
                               [](char c) { return c >= ' ' || c == '\n' || c == '\t' || c == '\0'; });
  };
  return change.kind == Kind::text && change.sites.left.unit == Site::Unit::byte && is_text(change.left) &&
         is_text(change.right);
}

/// Of a long change in machine code, the calls and the strings that came or went say most.
Lines gist_of(Lines lines) {
  constexpr std::size_t most_lines = 24;
  static const Regex filler(R"(^.(?:\.L\d+:|\t(?:nop\w*|int3)\b))");
  static const Regex telling(R"(".*"|^.\t(?:callq?|blx?|jalr?|brasl) \K.*)");
  const std::size_t count = lines.size();
  if (count <= most_lines) return lines;
  std::map<std::string_view, int> surplus;
  for (const std::string& line : lines) {
    if (const auto gist = telling.find(line)) surplus[*gist] += line.starts_with('+') ? 1 : -1;
  }
  Lines kept;
  for (const std::string& line : lines) {
    const std::optional<std::string_view> gist = telling.find(line);
    if (gist && surplus[*gist] * (line.starts_with('+') ? 1 : -1) > 0) {
      surplus[*gist] = 0;
      kept.push_back(line);
    }
  }
  const bool has_gist = !kept.empty();
  if (!has_gist)
    std::ranges::remove_copy_if(lines, std::back_inserter(kept),
                                [](const std::string& line) { return filler.found_in(line); });
  kept.resize(std::min(kept.size(), most_lines));
  kept.push_back(fmt::format("@that was {} of {} changed lines{}", kept.size(), count,
                             has_gist ? ": the calls and strings that came or went" : ""));
  return kept;
}

class ProgramReview {
 public:
  ProgramReview(const Subject& subject, Digest& digest) : subject_(subject), digest_(digest) {}

  void run(std::vector<Located>& changes) {
    std::erase_if(changes, [this](const Located& at) { return take(at); });
    add_functions();
    add_symbols();
    if (!strings_.empty()) digest_.add(Topic::code, subject_, "strings", std::move(strings_));
    if (!parts_.empty()) count_tables(changes);
  }

 private:
  struct Part {
    const Difference* part = nullptr;
    std::vector<const Difference*> nodes;
    std::string_view how;
  };

  bool take(const Located& at) {
    static const Regex linking(R"(^(?:NEEDED|SONAME|R(?:UN)?PATH|AUDIT|FILTER|AUXILIARY)\b)");
    static const Regex table_of_imports(R"((?i)^(?:imports?|exports?|references)(?: section)?$)");
    const Change& change = at.change();
    const std::string& title = at.node->left_title;
    if (at.part != nullptr) {
      add_to_part(at);
    } else if (!at.node->functions.empty()) {
      listed_ = at.node->functions;
    } else if (title == "dynamic symbols") {
      if (change.left) count_symbol(*change.left, -1);
      if (change.right) count_symbol(*change.right, 1);
    } else if (table_of_imports.found_in(title) || linking.found_in(change.name) ||
               linking.found_in(change.left.value_or(change.right.value_or("")))) {
      digest_.add(Topic::dependencies, subject_, title, value_lines(change.name, change.left, change.right));
    } else if (!is_string(change)) {
      return false;
    } else if (digest_.differ_only_in_version(*change.left, *change.right)) {
      digest_.fold(Folded::version, subject_.name);
    } else {
      add_strings(*change.left, *change.right);
    }
    return true;
  }

  void add_to_part(const Located& at) {
    if (parts_.empty() || parts_.back().part != at.part) {
      const Change& change = at.change();
      const bool is_whole = at.part == at.node || at.node->diff.view().starts_with("@@ -0,0 ") ||
                            at.node->diff.view().find(" +0,0 @@\n") < at.node->diff.view().find('\n');
      const bool is_code = is_whole && change.kind == Kind::code;
      parts_.push_back({at.part,
                        {},
                        is_code && !change.left    ? " (added)"
                        : is_code && !change.right ? " (removed)"
                                                   : ""});
    }
    std::vector<const Difference*>& nodes = parts_.back().nodes;
    if (nodes.empty() || nodes.back() != at.node) nodes.push_back(at.node);
  }

  /// A run of strings may have changed as one. Those that both sides have are left out.
  void add_strings(std::string_view left, std::string_view right) {
    const Sides<std::vector<std::string_view>> all{split(left, '\0'), split(right, '\0')};
    const std::size_t start = all.left.size() == 1 && all.right.size() == 1 ? start_for(left, right) : 0;
    const auto add = [&](char sign, const std::vector<std::string_view>& own,
                         const std::vector<std::string_view>& other) {
      const std::set<std::string_view> known(other.begin(), other.end());
      for (const std::string_view text : own) {
        if (!text.empty() && !known.contains(text)) strings_.push_back(line_of(sign, text, start));
      }
    };
    const std::size_t before = strings_.size();
    add('-', all.left, all.right);
    add('+', all.right, all.left);
    if (strings_.size() == before) strings_.emplace_back("@the same strings, in another order");
  }

  void add_functions() {
    std::vector<std::string> names;
    Lines lines;
    for (const auto& [part, nodes, how] : parts_) {
      const std::string name(short_title(*part));
      if (is_start_up_code(*part)) {
        digest_.fold(Folded::stubs, name);
        continue;
      }
      Excerpt all;
      for (const Difference* node : nodes) {
        Excerpt excerpt = excerpt_of(node->diff.view(), {}, subject_, digest_);
        std::ranges::move(excerpt.lines, std::back_inserter(all.lines));
        all.logger_lines += excerpt.logger_lines;
      }
      if (all.lines.empty() && all.logger_lines > 0) digest_.fold(Folded::line_numbers, name);
      if (all.lines.empty()) continue;
      digest_.fold(Folded::further_line_numbers, "", all.logger_lines);
      names.push_back(name + std::string(how));
      lines.push_back(std::string("@").append(names.back()));
      if (part->role == Difference::Role::function) all.lines = gist_of(std::move(all.lines));
      std::ranges::move(all.lines, std::back_inserter(lines));
    }
    for (const ListedFunction& function : listed_)
      names.push_back(function.change == "changed" ? function.name
                                                   : fmt::format("{} ({})", function.name, function.change));
    if (!listed_.empty())
      lines.push_back(fmt::format("@{} past --max-functions", count_of(listed_.size(), "further function")));
    // An address tells a reader least.
    std::ranges::stable_partition(names, [](const std::string& name) { return !name.starts_with("0x"); });
    const std::string what = count_of(names.size(), "function");
    if (!names.empty()) digest_.add(Topic::code, subject_, what, std::move(lines), std::move(names));
  }

  void count_symbol(std::string_view row, int step) {
    static const Regex name(R"( \K[^ @]+(?=(?:@\S*)?(?: \(.*\))?(?: at .*)?(?:, \d+ bytes?)?\z))");
    const bool is_import = row.find(" UND ") != std::string_view::npos;
    symbols_[{is_import, std::string(name.find(row).value_or(row))}] += step;
  }

  void add_symbols() {
    std::map<std::string, std::vector<std::string>> lists;
    for (const auto& [symbol, surplus] : symbols_) {
      const std::string_view how = surplus > 0 ? "added" : surplus < 0 ? "removed" : "changed";
      lists[fmt::format("{} {}", how, symbol.first ? "imports" : "exports")].push_back(symbol.second);
    }
    for (auto& [what, names] : lists) digest_.add(Topic::dependencies, subject_, what, {}, std::move(names));
  }

  /// Changed code brings changes to the tables of addresses, whose rows tell a reader nothing.
  void count_tables(std::vector<Located>& changes) {
    static const Regex table(
        R"(^(?:pointers in data|sizes in |data in |imports and slots|symbol|Go (?:line|stack)|unwind|se(?:gment|ction)s))");
    std::map<std::string_view, std::size_t> counts;
    std::erase_if(changes, [&counts](const Located& at) {
      return table.found_in(at.node->left_title) && ++counts[at.node->left_title] > 0;
    });
    std::vector<std::string> names;
    names.reserve(counts.size());
    for (const auto& [title, count] : counts) names.push_back(fmt::format("{} ({})", title, count));
    if (!names.empty()) digest_.add(Topic::code, subject_, "places in data and tables", {}, std::move(names));
  }

  const Subject& subject_;
  Digest& digest_;
  std::vector<Part> parts_;
  std::span<const ListedFunction> listed_;
  Lines strings_;
  std::map<std::pair<bool, std::string>, int> symbols_;
};

}  // namespace

void review_program(const Subject& subject, std::vector<Located>& changes, Digest& digest) {
  ProgramReview(subject, digest).run(changes);
}

}  // namespace diffcause::review
