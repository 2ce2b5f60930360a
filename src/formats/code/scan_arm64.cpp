// AArch64. Instructions are four bytes, little-endian. `adrp` gives the 4 KiB page of an address, and an `add`, load or
// store the rest.

#include "formats/code/scanners.h"
#include "io/reader.h"

namespace diffcause {

void scan_arm64(const Code& code, Scan& out) {
  using enum Operand::Use;
  SplitAddresses pages(out);
  Reader reader(code.bytes);
  while (reader.remaining() >= 4) {
    const auto offset = static_cast<std::uint32_t>(reader.position());
    const std::uint64_t here = code.address + offset;
    const std::uint32_t word = reader.u32();
    const unsigned destination = bits(word, 0, 5);
    const unsigned base = bits(word, 5, 5);
    const auto is = [word](std::uint32_t mask, std::uint32_t value) { return (word & mask) == value; };
    const auto relative = [&](Operand::Use use, unsigned low, unsigned count) {
      out.operands.push_back({offset, use, ((std::uint64_t{1} << count) - 1) << low, here + 4 * sign_extend(word >> low, count)});
    };
    const std::uint64_t adr_distance = sign_extend(bits(word, 5, 19) << 2U | bits(word, 29, 2), 21);
    out.starts.push_back(offset);

    if (is(0x7c000000, 0x14000000)) {  // b, bl
      relative(bits(word, 31, 1) != 0 ? call : jump, 0, 26);
    } else if (is(0xff000000, 0x54000000) || is(0x7e000000, 0x34000000)) {  // b.cond, cbz, cbnz
      relative(jump, 5, 19);
    } else if (is(0x7e000000, 0x36000000)) {  // tbz, tbnz
      relative(jump, 5, 14);
    } else if (is(0x3b000000, 0x18000000)) {  // load of a literal
      relative(data, 5, 19);
    } else if (is(0x9f000000, 0x10000000)) {  // adr
      out.operands.push_back({offset, data, 0x60ffffe0, here + adr_distance});
      pages.forget(destination);
    } else if (is(0x9f000000, 0x90000000)) {  // adrp
      pages.begin(destination, {offset, data, 0x60ffffe0, (here >> 12U << 12U) + (adr_distance << 12U)});
    } else if (is(0xffc00000, 0x91000000)) {  // add
      pages.finish(base, {offset, data, 0x003ffc00, bits(word, 10, 12)});
      pages.forget(destination);
    } else if (is(0x3b000000, 0x39000000)) {  // load or store, with an offset that counts in its own size
      const bool is_vector = bits(word, 26, 1) != 0;
      const unsigned scale = is_vector && bits(word, 23, 1) != 0 ? 4 : bits(word, 30, 2);
      pages.finish(base, {offset, data, 0x003ffc00, std::uint64_t{bits(word, 10, 12)} << scale});
      // What is restored from the stack on the way out still holds its page in the code that follows.
      if (!is_vector && bits(word, 22, 2) != 0 && (base != 31 || destination < 19)) pages.forget(destination);
    } else if (is(0xffe0ffe0, 0xaa0003e0)) {  // mov between registers
      pages.copy(bits(word, 16, 5), destination);
    } else if (is(0x1c000000, 0x10000000) || is(0x0e000000, 0x0a000000)) {  // any other arithmetic
      pages.forget(destination);
    }
  }
  if (!reader.at_end()) {
    out.starts.push_back(reader.position());
    out.data_starts.push_back(reader.position());
  }
}

}  // namespace diffcause
