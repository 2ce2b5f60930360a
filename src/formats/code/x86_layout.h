#pragma once

// Where the parts of an x86 instruction lie: after any prefixes and the opcode come a ModRM byte, perhaps a SIB byte, a
// displacement and an immediate. Zydis knows every instruction, and is some twenty times faster than LLVM. A table
// knows the few that compilers write nearly all the time, and is several times faster again.

#include <Zydis/Zydis.h>

#include <cstdint>
#include <span>

namespace diffcause {

/// It holds no values, since most instructions have none that is wanted.
struct X86Layout {
  struct Number {
    std::uint8_t offset = 0;
    std::uint8_t size = 0;  ///< in bytes; 0 if there is none

    friend bool operator==(const Number&, const Number&) = default;
  };

  std::uint8_t length = 0;  ///< 0 if no instruction was read
  /// These two count only if they can be an address or a distance, so not with fewer than 32 bits unless they jump.
  Number displacement;
  Number immediate;
  bool counts_from_rip = false;  ///< the displacement does
  bool jumps = false;            ///< by the immediate
  bool calls = false;            ///< likewise

  friend bool operator==(const X86Layout&, const X86Layout&) = default;
};

ZydisDecoder x86_decoder(bool is_64_bit);

/// Of the instruction that `bytes` start with.
X86Layout decoded_layout(const ZydisDecoder& decoder, std::span<const unsigned char> bytes);

/// The same in 64-bit code, but only for a common instruction.
X86Layout common_layout(std::span<const unsigned char> bytes);

}  // namespace diffcause
