#include "formats/code/x86_layout.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "formats/code/scanners.h"

namespace diffcause {
namespace {

// What follows each opcode, by the maps in volume 2 of Intel's manual. A capital has a ModRM byte too.
//   .  left to Zydis        n N  no immediate       b B  one of a byte        z Z  one of 16 or 32 bits
//   v  one as wide as the register                  j    a distance of a byte l    one of 32 bits
//   G  depends on the ModRM byte
constexpr std::string_view first_map =
    "NNNNbz..NNNNbz..NNNNbz..NNNNbz..NNNNbz..NNNNbz..NNNNbz..NNNNbz.."
    "................nnnnnnnnnnnnnnnn...N....zZbB....jjjjjjjjjjjjjjjj"
    "BZ.BNNNNNNNN.G..n.......nn..............bz......bbbbbbbbvvvvvvvv"
    "BB.n..GG.n..n...NNNN....................ll.j..........GG.......G";
/// After the byte 0x0f.
constexpr std::string_view second_map =
    "................NN.............N........NN......................"
    "NNNNNNNNNNNNNNNN.......N......................NN..............NN"
    "llllllllllllllllNNNNNNNNNNNNNNNN...............N......NN......NN"
    "...............................................N................";
static_assert(first_map.size() == 256 && second_map.size() == 256);

char form_in_group(unsigned opcode, unsigned modrm) {
  const unsigned operation = bits(modrm, 3, 3);
  switch (opcode) {
    case 0x8d: return bits(modrm, 6, 2) != 3 ? 'N' : '.';
    case 0xc6: return operation == 0 ? 'B' : '.';
    case 0xc7: return operation == 0 ? 'Z' : '.';
    case 0xf6: return operation < 2 ? 'B' : 'N';
    case 0xf7: return operation < 2 ? 'Z' : 'N';
    default: return operation == 3 || operation == 5 || operation == 7 ? '.' : 'N';
  }
}

X86Layout::Number number_at(std::size_t offset, std::size_t size) {
  return {static_cast<std::uint8_t>(offset), static_cast<std::uint8_t>(size)};
}

/// Returns where the operand that starts with the ModRM byte at `at` ends.
std::size_t read_operand(std::span<const unsigned char> bytes, std::size_t at, X86Layout& layout) {
  constexpr unsigned has_sib = 4;
  constexpr unsigned has_no_base = 5;
  const unsigned mode = bits(bytes[at], 6, 2);
  const unsigned place = bits(bytes[at++], 0, 3);
  if (mode == 3) return at;
  const unsigned base = place == has_sib ? bits(bytes[at++], 0, 3) : place;
  if (mode == 1 || (mode == 0 && base != has_no_base)) return at + mode;
  layout.displacement = number_at(at, 4);
  layout.counts_from_rip = mode == 0 && place == has_no_base;
  return at + 4;
}

}  // namespace

ZydisDecoder x86_decoder(bool is_64_bit) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
  return decoder;
}

X86Layout decoded_layout(const ZydisDecoder& decoder, std::span<const unsigned char> bytes) {
  ZydisDecodedInstruction instruction;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, bytes.data(), bytes.size(), &instruction)))
    return {};
  const auto& raw = instruction.raw;
  X86Layout layout{.length = instruction.length, .jumps = raw.imm[0].is_relative != 0};
  layout.calls = layout.jumps && instruction.mnemonic == ZYDIS_MNEMONIC_CALL;
  if (raw.disp.size >= 32) {
    layout.displacement = number_at(raw.disp.offset, raw.disp.size / 8);
    layout.counts_from_rip = instruction.machine_mode == ZYDIS_MACHINE_MODE_LONG_64 && raw.modrm.offset != 0 &&
                             raw.modrm.mod == 0 && raw.modrm.rm == 5;
  }
  if (layout.jumps || raw.imm[0].size >= 32) layout.immediate = number_at(raw.imm[0].offset, raw.imm[0].size / 8);
  return layout;
}

X86Layout common_layout(std::span<const unsigned char> bytes) {
  constexpr std::size_t longest = 16;
  if (bytes.size() < longest) {
    std::array<unsigned char, longest> padded{};
    std::ranges::copy(bytes, padded.begin());
    const X86Layout layout = common_layout(padded);
    return layout.length <= bytes.size() ? layout : X86Layout();
  }
  const bool is_narrow = bytes[0] == 0x66;
  std::size_t at = is_narrow ? 1 : 0;
  at += bytes[at] == 0x2e || bytes[at] == 0x64 || bytes[at] == 0x65 ? 1 : 0;
  const bool has_rex = bits(bytes[at], 4, 4) == 4;
  const bool is_wide = has_rex && bits(bytes[at], 3, 1) != 0;
  at += has_rex ? 1 : 0;
  const unsigned opcode = bytes[at++];
  char form = opcode == 0x0f ? second_map[bytes[at++]] : first_map[opcode];
  if (form == 'G') form = form_in_group(opcode, bytes[at]);

  X86Layout layout{.jumps = form == 'j' || form == 'l', .calls = opcode == 0xe8};
  if (form == '.' || (layout.jumps && is_narrow)) return {};
  if (form <= 'Z') at = read_operand(bytes, at, layout);
  const std::size_t size = form == 'n' || form == 'N'                  ? 0
                           : form == 'b' || form == 'B' || form == 'j' ? 1
                           : form == 'v' && is_wide                    ? 8
                           : is_narrow && !is_wide                     ? 2
                                                                       : 4;
  if (layout.jumps || size >= 4) layout.immediate = number_at(at, size);
  layout.length = static_cast<std::uint8_t>(at + size);
  return layout;
}

}  // namespace diffcause
