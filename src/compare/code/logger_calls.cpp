#include "compare/code/logger_calls.h"

#include <algorithm>
#include <map>

#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace {

/// Compilers merge the ends of similar calls, so the call may come this many instructions after a jump.
constexpr std::size_t longest_shared_end = 32;

/// A string, or else the instruction that loaded a constant.
struct Held {
  std::string_view text;
  std::size_t constant = 0;
};

using Registers = std::map<std::string, Held, std::less<>>;

std::string_view quoted_in(std::string_view instruction) {
  const std::size_t first = instruction.find('"');
  const std::size_t last = instruction.rfind('"');
  return first < last ? instruction.substr(first + 1, last - first - 1) : std::string_view();
}

bool is_source_file(std::string_view text) {
  static const Regex name(R"(^[\w./\\+~-]+\.(?:[ch](?:pp|xx|c)?|mm?)$)");
  return name.found_in(text);
}

bool starts_with_a_name(std::string_view format) { return format.starts_with("%s:") || format.starts_with("%s()"); }

bool is_identifier(std::string_view text) {
  static const Regex name(R"(^[A-Za-z_]\w{2,}$)");
  return name.found_in(text);
}

std::vector<std::string_view> argument_registers(const Program& program) {
  if (program.machine == Machine::x86 && program.word_size == 8)
    return split(program.is_for_windows ? "cx dx r8 r9" : "di si dx cx r8 r9", ' ');
  if (program.machine == Machine::arm64) return split("x0 x1 x2 x3 x4 x5 x6 x7", ' ');
  if (program.machine == Machine::riscv) return split("a0 a1 a2 a3 a4 a5 a6 a7", ' ');
  return {};
}

/// One name for all widths of a register. It is empty for any other operand.
std::string register_in(std::string_view operand) {
  static const Regex name(R"(^%\Kr\d+(?=[dwb]?$)|^%[re]\K[a-z]{2}$|^[wxast]\d+$)");
  std::string found(name.find(operand).value_or(""));
  if (found.starts_with('w')) found.front() = 'x';
  return found;
}

/// It follows the instructions in the order in which they lie. A call that is reached in another way may be missed.
class CallReader {
 public:
  CallReader(const Program& program, const Function& function, const Instructions& code,
             std::span<const std::string> instructions)
      : arguments_(argument_registers(program)),
        writes_last_(program.machine == Machine::x86),
        function_(function),
        code_(code),
        instructions_(instructions) {}

  LoggerCalls run() {
    Registers registers;
    for (std::size_t i = 0; i < instructions_.size(); ++i) {
      if (const std::optional<std::size_t> target = jump_target(i)) follow(*target, registers);
      step(i, registers);
    }
    LoggerCalls result;
    for (const auto& [callee, held] : calls_) {
      const auto slot = line_slots_.find(callee);
      const auto line = slot != line_slots_.end() ? held.find(slot->second) : held.end();
      if (line != held.end() && line->second.text.empty()) result.line_numbers.insert(line->second.constant);
    }
    // Functions that were inlined leave their names too.
    const auto commonest = std::ranges::max_element(names_, {}, [](const auto& entry) { return entry.second; });
    if (commonest != names_.end()) result.function_name = commonest->first;
    return result;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> jump_target(std::size_t index) const {
    static const Regex jump(R"(^(?:jmp|b|j) )");
    const std::span<const Reference> references = code_.references(index);
    if (references.empty() || !function_.contains(references.front().target.value_or(0)) ||
        !jump.found_in(instructions_[index]))
      return std::nullopt;
    return code_.index_at(*references.front().target - function_.address);
  }

  void follow(std::size_t first, Registers registers) {
    const std::size_t end = std::min(instructions_.size(), first + longest_shared_end);
    for (std::size_t i = first; i < end && !step(i, registers);) ++i;
  }

  /// Returns whether it is a call, or leaves for another place.
  bool step(std::size_t index, Registers& registers) {
    static const Regex leaves(R"(^(?:callq?|jmpq?|blr?|br?|jalr?|j|retq?)(?: |$))");
    static const Regex only_reads(R"(^(?:cmp|cmn|test|tst|push|st|s[bhwd] |b|j|[ct]bn?z))");
    static const Regex number(R"(^[$#]?(?:0x[\da-f]+|\d+)$)");
    const std::string_view instruction = instructions_[index];
    const std::string_view operands = instruction.substr(std::min(instruction.find(' '), instruction.size()));
    if (leaves.found_in(instruction)) {
      if (!jump_target(index)) note_call(operands, registers);
      for (const std::string_view argument : arguments_) registers.erase(std::string(argument));
      return true;
    }
    if (only_reads.found_in(instruction)) return false;
    const std::vector<std::string_view> parts = split(operands, ',');
    const std::string target = register_in(trim(writes_last_ ? parts.back() : parts.front()));
    const std::string_view source = trim(writes_last_ ? parts.front() : parts.back());
    const bool is_move = parts.size() == 2 && (instruction.starts_with("mov") || instruction.starts_with("mv ") ||
                                               instruction.starts_with("li "));
    const auto copied = is_move ? registers.find(register_in(source)) : registers.end();
    if (const std::string_view text = quoted_in(instruction); !text.empty()) {
      registers[target] = {text};
    } else if (is_move && number.found_in(source)) {
      registers[target] = {.constant = index};
    } else if (copied != registers.end() && !copied->first.empty() && !copied->second.text.empty()) {
      registers[target] = Held(copied->second);
    } else {
      registers.erase(target);
    }
    return false;
  }

  void note_call(std::string_view callee, const Registers& registers) {
    const auto held = [&](std::size_t position) {
      const auto found = position < arguments_.size() ? registers.find(arguments_[position]) : registers.end();
      return found != registers.end() ? std::optional(found->second) : std::nullopt;
    };
    const auto take_name = [&](std::size_t position) {
      const bool is_name = is_identifier(held(position).value_or(Held()).text);
      if (is_name) ++names_[held(position)->text];
      return is_name;
    };
    for (std::size_t position = 0; position < arguments_.size(); ++position) {
      const std::string_view text = held(position).value_or(Held()).text;
      if (starts_with_a_name(text)) take_name(position + 1);
      if (text.empty() || !is_source_file(text)) continue;
      const std::size_t line = position + (take_name(position + 1) ? 2 : 1);
      if (!held(line) || !held(line)->text.empty()) continue;
      if (line == position + 1) take_name(line + 1);
      // A call through a register has no callee that another could share.
      if (callee.find("*%") == std::string_view::npos) line_slots_.emplace(callee, arguments_[line]);
    }
    calls_.emplace_back(callee, registers);
  }

  std::vector<std::string_view> arguments_;
  bool writes_last_;
  const Function& function_;
  const Instructions& code_;
  std::span<const std::string> instructions_;
  std::vector<std::pair<std::string_view, Registers>> calls_;
  std::map<std::string_view, std::string_view> line_slots_;  ///< the register, by the callee
  std::map<std::string_view, std::size_t> names_;
};

}  // namespace

LoggerCalls read_logger_calls(const Program& program, const Function& function, const Instructions& code,
                              std::span<const std::string> instructions) {
  const auto is_telling = [](std::string_view instruction) {
    const std::string_view text = quoted_in(instruction);
    return !text.empty() && (starts_with_a_name(text) || is_source_file(text));
  };
  return std::ranges::any_of(instructions, is_telling) ? CallReader(program, function, code, instructions).run()
                                                       : LoggerCalls();
}

}  // namespace diffcause
