#pragma once

// Follows the address of a string from the instruction that spells it, through registers and the stack and along every
// branch, to the calls that take it. A call to one of the program's own functions is followed a few levels down.
// Wherever the trail is lost, as when the address is stored or goes to an unknown function, the string is `data`.

#include <map>
#include <tuple>
#include <unordered_map>

#include "compare/code/binary.h"
#include "compare/code/cell_set.h"
#include "compare/code/instructions.h"
#include "formats/code/effects.h"
#include "model/use.h"

namespace diffcause {

/// One thing that a program does with a string.
struct Usage {
  Use use = Use::data;
  std::string witness;
  std::string key;
};

/// Keeps the graver use, and the keys of both.
void merge_usage(std::optional<Usage>& into, const std::optional<Usage>& other);

/// Whether it has the form of `__FILE__`, with or without a line number and a message after it.
bool names_source_file(std::string_view text);

/// Whether it has the form of `__DATE__` or `__TIME__`. Only a compiler spells a date so, and a program that prints
/// that tells when it was built.
bool holds_compilers_date(std::string_view text);

/// How many instructions are followed. Where code has changed, no use of a string can change the verdict.
enum class Effort : std::uint32_t { slight = 100'000, full = 4'000'000 };

/// It scans the functions that it enters, and gives up on all further strings once it has done a fixed amount of work.
class StringFollower {
 public:
  StringFollower(Binary& binary, Effort effort)
      : binary_(binary),
        convention_(calling_convention(binary.program)),
        steps_left_(static_cast<std::size_t>(effort)) {}

  /// What becomes of `text`, to which the instruction at `address` refers: directly, or else to a pointer to it.
  /// Nothing if that instruction alone does not use it.
  std::optional<Usage> follow(std::uint64_t address, std::string_view text, bool through_pointer);

 private:
  class Trail;

  /// A function that a trail has entered. The next is likely to do so too.
  struct Entered {
    explicit Entered(const Function& function) : code(function) {}

    Instructions code;
    std::string title;  ///< once it is needed
  };

  /// All that decides what a callee does with a string: where it is entered and how deep, the places that hold the
  /// string, the stack pointer, and what sort of string it is.
  using Handover = std::tuple<std::uint64_t, int, CellSet, std::int64_t, std::string_view>;
  struct Fate {
    std::optional<Usage> usage;
    bool is_returned = false;
  };

  Binary& binary_;
  std::map<Handover, Fate> fates_;
  CallingConvention convention_;
  std::unordered_map<std::uint64_t, Effects> decoded_;  ///< by address
  std::unordered_map<const Function*, Entered> entered_;
  std::unordered_map<std::string_view, std::string> titles_;  ///< of callees, by their symbols
  std::size_t steps_left_;
};

}  // namespace diffcause
