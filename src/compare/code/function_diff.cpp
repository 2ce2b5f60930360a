#include "compare/code/function_diff.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <unordered_map>

#include "compare/code/logger_calls.h"
#include "compare/code/match_code.h"
#include "compare/failures.h"
#include "diff/line_diff.h"
#include "formats/code/disassembler.h"
#include "io/digest.h"
#include "io/tasks.h"
#include "io/text.h"

namespace diffcause {
namespace {

/// Where the operand goes in a pattern.
constexpr char operand_mark = '\x01';

bool is_in_number(char c) { return is_hex_digit(c) || c == 'x' || c == '-' || c == '+' || c == '#' || c == '.'; }

/// Prints instructions with a mark in place of their address. Few are distinct once that is left out.
class Patterns {
 public:
  explicit Patterns(const Program& program) : program_(program) {}

  const std::optional<std::string>& of(const Instructions& code, std::size_t index, bool is_thumb) {
    const std::string_view shape = code.shape(index);
    const std::span<const Reference> references = code.references(index);
    // With two different addresses put in, the text differs just where the address is printed.
    Sides<std::string> probes{std::string(shape), std::string(shape)};
    if (!references.empty()) {
      std::size_t at = references.front().offset - code.start(index);
      for (std::uint64_t mask = references.front().mask; mask != 0 && at < shape.size(); mask >>= 8U, ++at) {
        probes.left[at] = static_cast<char>(shape[at] | (mask & 0x55U));
        probes.right[at] = static_cast<char>(shape[at] | (mask & 0x32U));
      }
    }
    const auto [entry, is_new] = known_.try_emplace(probes.left + probes.right + (is_thumb ? "t" : "a"));
    if (is_new) entry->second = print(probes, is_thumb);
    return entry->second;
  }

 private:
  std::optional<std::string> print(const Sides<std::string>& probes, bool is_thumb) {
    std::optional<Disassembler>& disassembler = is_thumb ? thumb_ : plain_;
    if (!disassembler) disassembler.emplace(program_, is_thumb);
    std::optional<std::string> text = disassembler->text(probes.left);
    const std::optional<std::string> other = probes.left != probes.right ? disassembler->text(probes.right) : text;
    if (!text || !other || text == other) return text;
    std::size_t begin = common_prefix_size(*text, *other);
    std::size_t end = std::max(begin, text->size() - common_suffix_size(*text, *other));
    while (begin > 0 && is_in_number((*text)[begin - 1])) --begin;
    while (end < text->size() && is_in_number((*text)[end])) ++end;
    return text->replace(begin, end - begin, 1, operand_mark);
  }

  const Program& program_;
  std::optional<Disassembler> plain_;
  std::optional<Disassembler> thumb_;
  std::unordered_map<std::string, std::optional<std::string>> known_;
};

/// For a function whose instructions do not show how it differs.
std::string summary_of(const Function& function) {
  return fmt::format("# at {:#x}{}: {}", function.address, function.is_thumb ? ", Thumb" : "",
                     fingerprint(Bytes(nullptr, function.bytes)));
}

std::size_t count_shown(std::size_t count, const Scope& scope) {
  return scope.options.max_functions == 0 ? count : std::min(scope.options.max_functions, count);
}

/// One node with a line for each side of each function, after a hash of all their bytes.
Difference list_of(std::span<const Sides<const Function*>> functions, const Scope& scope) {
  Difference node{.left_title = "further functions", .right_title = "further functions"};
  node.comments.push_back(fmt::format("Their instructions are past --max-functions {}.", scope.options.max_functions));
  std::string lines;
  Sides<std::size_t> count{};
  Sides<std::uint64_t> hash{};
  const auto add = [&lines](char sign, const Function* function, std::size_t& counted, std::uint64_t& hashed) {
    if (function == nullptr) return;
    const std::string place = function->name.empty() ? "" : fmt::format(" at {:#x}", function->address);
    fmt::format_to(std::back_inserter(lines), "{}{}: {} bytes{}\n", sign, as_one_line(title_of(*function)),
                   function->bytes.size(), place);
    ++counted;
    hashed = XXH3_64bits_withSeed(function->bytes.data(), function->bytes.size(), hashed);
  };
  node.functions.reserve(functions.size());
  for (const auto [left, right] : functions) {
    scope.options.deadline.check();
    add('-', left, count.left, hash.left);
    add('+', right, count.right, hash.right);
    const std::string_view how = left == nullptr ? "added" : right == nullptr ? "removed" : "changed";
    node.functions.push_back({title_of(left != nullptr ? *left : *right), how});
  }
  const Sides<std::string> sums{fmt::format("# {} in all, with the hash {:016x}", count.left, hash.left),
                                fmt::format("# {} in all, with the hash {:016x}", count.right, hash.right)};
  node.changes.push_back({.kind = Kind::code, .left = sums.left, .right = sums.right});
  node.diff =
      fmt::format("@@ -1,{} +1,{} @@\n-{}\n+{}\n{}", count.left + 1, count.right + 1, sums.left, sums.right, lines);
  return node;
}

/// The lines of one side of a function.
struct Listing {
  Listing(const Binary& side, const Function* shown)
      : binary(side),
        function(shown),
        code(shown != nullptr ? Instructions(*shown) : Instructions()),
        lines(code.size()) {}

  const Binary& binary;
  const Function* function;
  Instructions code;
  std::vector<std::string> lines;
  std::map<std::uint64_t, std::string> labels;
  bool has_undecodable_bytes = false;
  std::vector<std::size_t> edited;

  void print(std::size_t index, Patterns& patterns) {
    const bool is_data = std::ranges::binary_search(function->data_starts, code.start(index));
    const std::optional<std::string> pattern = is_data ? std::nullopt : patterns.of(code, index, function->is_thumb);
    const std::span<const Reference> references = code.references(index);
    has_undecodable_bytes = has_undecodable_bytes || (!pattern && references.empty());
    std::string& line = lines[index] = pattern.value_or(".byte " + to_hex(code.shape(index)));
    for (const Reference& reference : references) {
      const std::string name = name_of(reference);
      const std::size_t mark = line.find(operand_mark);
      line = mark != std::string::npos ? line.replace(mark, 1, name) : fmt::format("{}  # {}", line, name);
    }
  }

  [[nodiscard]] std::string name_of(const Reference& reference) const {
    if (reference.fixup != nullptr && (!reference.fixup->symbol.empty() || !reference.target))
      return binary.name_of(*reference.fixup);
    if (reference.use == Operand::Use::guess)
      return fmt::format("{} ({}?)", *reference.target, binary.name_of(*reference.target));
    const auto label = labels.find(*reference.target);
    return label != labels.end() ? label->second : binary.name_of(*reference.target);
  }

  void append_raw(std::size_t index) {
    lines[index] += "  # " + to_hex(code.bytes(index));
    for (const Reference& reference : code.references(index)) {
      if (reference.target) lines[index] += fmt::format(", {:#x}", *reference.target);
      if (reference.fixup != nullptr)
        lines[index] += fmt::format(", fixup of type {} {}", reference.fixup->type, reference.fixup->symbol.view());
    }
  }

  /// Notes the changed line numbers, and returns what the function calls itself in its messages.
  std::string read_logging() {
    if (function == nullptr) return {};
    LoggerCalls calls = read_logger_calls(binary.program, *function, code, lines);
    for (const std::size_t index : edited) {
      if (calls.line_numbers.contains(index)) lines[index] += line_number_note;
    }
    return function->name.empty() ? std::move(calls.function_name) : "";
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (const auto label = labels.find(function->address + code.start(i)); label != labels.end())
        all += label->second + ":\n";
      all.append("\t").append(as_one_line(lines[i])).append("\n");
    }
    return all;
  }
};

class FunctionDiff {
 public:
  FunctionDiff(Sides<const Function*> functions, const Correspondence& places, Patterns& patterns)
      : left_(places.left, functions.left),
        right_(places.right, functions.right),
        places_(places),
        patterns_(patterns) {}

  void write(const Scope& scope, Difference& node) {
    name_labels();
    const std::vector<Edit> edits = left_.function != nullptr && right_.function != nullptr
                                        ? align_instructions(*left_.function, {&left_.code, &right_.code},
                                                             {&places_.left, &places_.right}, scope.options.deadline)
                                        : std::vector<Edit>{{{0, left_.lines.size()}, {0, right_.lines.size()}}};
    Sides<std::size_t> at{};
    for (const Edit& edit : edits) {
      for (; at.left < edit.left.begin; ++at.left, ++at.right) print_aligned(at);
      print_edit(edit);
      at = {edit.left.end, edit.right.end};
    }
    for (; at.left < left_.lines.size(); ++at.left, ++at.right) print_aligned(at);

    const Sides<std::string> names{left_.read_logging(), right_.read_logging()};
    node.name = names.right.empty() ? names.left : names.right;
    if (!node.name.empty()) node.comments.push_back("Its messages call it " + node.name);

    Sides<std::string> texts{left_.text(), right_.text()};
    Change change{Kind::code};
    if (first_change_) std::tie(change.left, change.right) = first_differing_lines();
    if (texts.left == texts.right || change.left == change.right) {
      change.left = summary_of(*left_.function);
      change.right = summary_of(*right_.function);
      texts = {*change.left + "\n" + texts.left, *change.right + "\n" + texts.right};
    }
    node.diff = unified_diff(texts.left, texts.right, scope.options.context_lines, scope.options.deadline);
    if (!first_change_) first_change_ = {{0, 1}, {0, 1}};
    change.name = source_line();
    node.changes.push_back(std::move(change));
    if (!node.changes.back().name.empty()) node.comments.push_back("First change at " + node.changes.back().name);
    if (left_.has_undecodable_bytes || right_.has_undecodable_bytes)
      node.comments.emplace_back("Bytes that cannot be decoded are shown as they are.");
  }

 private:
  /// Places that correspond get the same label, so that a jump reads the same unless it leads elsewhere.
  void name_labels() {
    for (Listing* listing : {&left_, &right_}) {
      if (listing->function == nullptr) continue;
      for (const Reference& reference : listing->function->references.all()) {
        if (reference.target > listing->function->address && listing->function->contains(*reference.target))
          listing->labels[*reference.target];
      }
    }
    std::size_t count = 0;
    for (auto& [address, label] : left_.labels) {
      label = fmt::format(".L{}", ++count);
      const auto other = right_.labels.find(places_.map(address).value_or(0));
      if (other != right_.labels.end()) other->second = label;
    }
    for (auto& [address, label] : right_.labels) {
      if (label.empty()) label = fmt::format(".L{}", ++count);
    }
  }

  void print_aligned(Sides<std::size_t> at) {
    const auto same = [this](const Reference& a, const Reference& b) { return places_.same(a, b); };
    if (!std::ranges::equal(left_.code.references(at.left), right_.code.references(at.right), same)) {
      print_edit({{at.left, at.left + 1}, {at.right, at.right + 1}});
      return;
    }
    left_.print(at.left, patterns_);
    right_.lines[at.right] = left_.lines[at.left];
  }

  void print_edit(const Edit& edit) {
    if (!first_change_) first_change_ = edit;
    for (std::size_t i = edit.left.begin; i < edit.left.end; ++i) left_.print(left_.edited.emplace_back(i), patterns_);
    for (std::size_t i = edit.right.begin; i < edit.right.end; ++i)
      right_.print(right_.edited.emplace_back(i), patterns_);
    // Two encodings, or two places, can print alike.
    for (std::size_t i = 0; edit.left.size() == edit.right.size() && i < edit.left.size(); ++i) {
      if (left_.lines[edit.left.begin + i] != right_.lines[edit.right.begin + i]) continue;
      left_.append_raw(edit.left.begin + i);
      right_.append_raw(edit.right.begin + i);
      if (left_.lines[edit.left.begin + i] == right_.lines[edit.right.begin + i])
        right_.lines[edit.right.begin + i] += ", where something else lies now";
    }
  }

  static std::optional<std::string> first_line(const Listing& listing, Range range) {
    if (listing.function == nullptr) return std::nullopt;
    return range.empty() || range.begin >= listing.lines.size() ? "" : listing.lines[range.begin];
  }

  [[nodiscard]] std::pair<std::optional<std::string>, std::optional<std::string>> first_differing_lines() const {
    Edit edit = *first_change_;
    for (; !edit.left.empty() && !edit.right.empty() && left_.lines[edit.left.begin] == right_.lines[edit.right.begin];
         ++edit.left.begin)
      ++edit.right.begin;
    return {first_line(left_, edit.left), first_line(right_, edit.right)};
  }

  [[nodiscard]] std::string source_line() const {
    const Listing& listing = right_.function != nullptr ? right_ : left_;
    const std::size_t index = std::min((right_.function != nullptr ? first_change_->right : first_change_->left).begin,
                                       listing.lines.size() - 1);
    const auto& lookup = listing.binary.details.source_line;
    return lookup ? lookup(listing.function->address + listing.code.start(index)) : "";
  }

  Listing left_;
  Listing right_;
  const Correspondence& places_;
  Patterns& patterns_;
  std::optional<Edit> first_change_;
};

}  // namespace

std::optional<Difference> further_functions(const std::vector<Sides<const Function*>>& functions, const Scope& scope) {
  const std::size_t shown = count_shown(functions.size(), scope);
  return shown < functions.size() ? std::optional(list_of(std::span(functions).subspan(shown), scope)) : std::nullopt;
}

std::vector<Difference> function_diffs(const std::vector<Sides<const Function*>>& functions,
                                       const Correspondence& places, const Scope& scope) {
  const std::size_t shown = count_shown(functions.size(), scope);
  std::vector<Difference> nodes(shown);
  std::atomic<std::size_t> next = 0;
  for_each_index(std::min(thread_count(), shown), [&](std::size_t /*worker*/) {
    Patterns patterns(places.left.program);
    for (std::size_t i = 0; (i = next++) < shown;) {
      const auto [left, right] = functions[i];
      const Function& first = left != nullptr ? *left : *right;
      Difference& node = nodes[i];
      node = {.left_title = title_of(first),
              .right_title = title_of(right != nullptr ? *right : *left),
              .role = first.is_stub ? Difference::Role::stub : Difference::Role::function};
      if (left == nullptr || right == nullptr) node.comments.emplace_back(left == nullptr ? "Added" : "Removed");
      survive(node, [&] {
        scope.options.deadline.check();
        FunctionDiff(functions[i], places, patterns).write(scope, node);
      });
    }
  });
  return nodes;
}

}  // namespace diffcause
