// x86 and x86-64. Instructions have any length up to 15 bytes, so this one needs a real decoder.

#include <Zydis/Zydis.h>

#include <algorithm>

#include "formats/code/walk.h"
#include "formats/code/x86_layout.h"
#include "io/reader.h"

namespace diffcause {
namespace {

Operand field(std::size_t offset, unsigned size_in_bits, std::uint64_t target, Operand::Use use = Operand::Use::data) {
  return {static_cast<std::uint32_t>(offset), use, UINT64_MAX >> (64 - size_in_bits), target};
}

/// Position-independent 32-bit code calls a function that returns its own return address, adds the distance to the
/// GOT, and reaches all data from that register.
class GotFollower {
 public:
  GotFollower(const Code& code, Scan& out, const ZydisDecoder& decoder, std::uint64_t got)
      : walk_(code, out, 0xe8), decoder_(decoder), got_(got) {
    ZydisDecoderEnableMode(&decoder_, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_FALSE);
  }

  void run() {
    // Stubs, and the cold parts of functions, are entered with it.
    walk_.set(ebx, got_);
    walk_.run(1, [this] { return decode(); });
  }

 private:
  static constexpr unsigned ebx = 3;
  static constexpr unsigned esp = 4;
  static constexpr unsigned ebp = 5;
  static constexpr unsigned return_address = 8;  ///< no real register

  Step decode() {
    using enum Step::Flow;
    const std::span<const unsigned char> rest = walk_.code.bytes.unsigned_view().subspan(walk_.offset());
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder_, rest.data(), rest.size(), &instruction_, operands_.data())))
      return {undecodable, 0, 1};
    const std::uint64_t after = walk_.here() + instruction_.length;
    const bool is_relative = instruction_.raw.imm[0].is_relative != 0;
    Step step{next, (after + immediate()) & UINT32_MAX, instruction_.length};
    add_displacement();
    if (instruction_.mnemonic == ZYDIS_MNEMONIC_CALL) {
      // `mov (%esp), %reg; ret`
      const std::uint64_t callee = is_relative ? walk_.code.program.number_at(step.target, 4).value_or(0) : 0;
      if ((callee & 0xffffc7ff) == 0xc324048b) {
        walk_.set(bits(callee, 11, 3), after);
      } else if (is_relative && step.target == after) {
        walk_.move_stack_pointer(-4);
        walk_.set(return_address, after);
        walk_.spill(return_address, 0);
      } else {
        step.flow = call;
      }
    } else if (instruction_.mnemonic == ZYDIS_MNEMONIC_JMP) {
      step.flow = is_relative ? jump : computed_jump;
    } else if (instruction_.mnemonic == ZYDIS_MNEMONIC_RET) {
      step.flow = stop;
    } else if (is_relative) {
      step.flow = branch;
    } else {
      follow_registers();
    }
    return step;
  }

  [[nodiscard]] std::uint64_t immediate() const { return instruction_.raw.imm[0].value.u; }
  [[nodiscard]] bool has_base() const { return instruction_.raw.modrm.offset != 0 && instruction_.raw.modrm.mod != 3; }
  [[nodiscard]] bool has_sib() const { return instruction_.raw.modrm.rm == esp; }
  [[nodiscard]] unsigned base() const { return has_sib() ? instruction_.raw.sib.base : instruction_.raw.modrm.rm; }

  void add_displacement() {
    const auto& raw = instruction_.raw;

    if (!has_base() || raw.modrm.mod != 2 || raw.disp.size != 32) return;
    // Where the GOT was lost sight of, as in the cold part of a function, nothing else counts backwards to a constant.
    const LoadedSection* section = walk_.code.program.section_at(got_ + raw.disp.value);
    const bool leads_to_constant =
        raw.disp.value < 0 && base() != esp && base() != ebp && section != nullptr && section->name == ".rodata";
    if (leads_to_constant || walk_.value(base()) == got_ ||
        (has_sib() && raw.sib.scale == 0 && walk_.value(raw.sib.index) == got_))
      walk_.add(field(walk_.offset() + raw.disp.offset, 32, got_ + raw.disp.value));
  }

  /// The number of the register that an operand is, or is a part of.
  static std::optional<unsigned> register_of(const ZydisDecodedOperand& operand) {
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return std::nullopt;
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LEGACY_32, operand.reg.value);
    return whole >= ZYDIS_REGISTER_EAX && whole <= ZYDIS_REGISTER_EDI
               ? std::optional<unsigned>(whole - ZYDIS_REGISTER_EAX)
               : std::nullopt;
  }

  void follow_registers() {
    const auto& raw = instruction_.raw;
    const std::optional<unsigned> to = register_of(operands_[0]);
    const std::optional<unsigned> from = register_of(operands_[1]);
    const auto is = [this](ZydisMnemonic mnemonic) {
      return instruction_.mnemonic == mnemonic && instruction_.operand_width == 32;
    };
    const bool is_on_stack =
        has_base() && (has_sib() ? base() == esp && raw.sib.index == esp : base() == ebp && raw.modrm.mod != 0);
    if (is(ZYDIS_MNEMONIC_ADD) && to && raw.imm[0].size == 32 && walk_.value(*to).value_or(got_) != got_) {
      const std::optional<std::uint64_t> sum =
          walk_.finish(*to, field(walk_.offset() + raw.imm[0].offset, 32, immediate()));
      sum == got_ ? walk_.set(*to, got_) : walk_.forget(*to);
    } else if (is(ZYDIS_MNEMONIC_MOV) && to && from) {
      walk_.copy(*from, *to);
    } else if (is(ZYDIS_MNEMONIC_MOV) && is_on_stack && (to || from)) {
      to ? walk_.reload(*to, raw.disp.value, has_sib()) : walk_.spill(*from, raw.disp.value, has_sib());
    } else if (is(ZYDIS_MNEMONIC_PUSH)) {
      walk_.move_stack_pointer(-4);
      walk_.spill(esp, 0);
    } else if (is(ZYDIS_MNEMONIC_POP)) {
      if (to) walk_.reload(*to, 0);
      walk_.move_stack_pointer(4);
    } else if (to == esp && (is(ZYDIS_MNEMONIC_ADD) || is(ZYDIS_MNEMONIC_SUB))) {
      walk_.move_stack_pointer(is(ZYDIS_MNEMONIC_ADD) ? immediate() : -immediate());
    } else {
      for (const ZydisDecodedOperand& operand : std::span(operands_).first(instruction_.operand_count)) {
        const std::optional<unsigned> reg = register_of(operand);
        if (reg && (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) walk_.forget(*reg);
      }
    }
  }

  Walk walk_;
  ZydisDecoder decoder_;
  std::uint64_t got_;
  ZydisDecodedInstruction instruction_{};
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands_{};
};

/// What counts from the GOT takes the place of what only looked like an address.
void add_got_operands(const Code& code, const ZydisDecoder& decoder, std::uint64_t got, Scan& out) {
  Scan found;
  GotFollower(code, found, decoder, got).run();
  std::ranges::sort(found.operands, {}, &Operand::offset);
  std::erase_if(out.operands, [&found](const Operand& operand) {
    return std::ranges::binary_search(found.operands, operand.offset, {}, &Operand::offset);
  });
  out.operands.insert(out.operands.end(), found.operands.begin(), found.operands.end());
}

}  // namespace

void scan_x86(const Code& code, Scan& out) {
  const Program& program = code.program;
  const bool is_64_bit = program.word_size == 8;
  const std::uint64_t address_bits = is_64_bit ? UINT64_MAX : UINT32_MAX;
  const bool is_relative = code.address - program.relative_code.begin < program.relative_code.size();
  const auto value_of = [text = code.bytes.view()](std::size_t start, X86Layout::Number number) -> std::uint64_t {
    return Reader(Bytes(nullptr, text)).skip(start + number.offset).signed_number(number.size);
  };
  const auto add = [&out](std::size_t start, X86Layout::Number number, std::uint64_t target, Operand::Use use) {
    out.operands.push_back(field(start + number.offset, 8 * number.size, target, use));
  };
  const bool spells_addresses = program.is_fixed && !is_relative;
  const auto add_if_address = [&](std::size_t start, X86Layout::Number number) {
    const std::uint64_t target = value_of(start, number) & address_bits;
    // Start-up code also refers to the end of a section.
    if (program.section_at(target) != nullptr || program.section_at(target - 1) != nullptr)
      add(start, number, target, Operand::Use::data);
  };

  const ZydisDecoder decoder = x86_decoder(is_64_bit);
  const std::span<const unsigned char> bytes = code.bytes.unsigned_view();
  out.starts.reserve(bytes.size() / 2);
  out.operands.reserve(bytes.size() / 8);
  for (std::uint32_t offset = 0; offset < bytes.size();) {
    out.starts.push_back(offset);
    X86Layout layout = is_64_bit ? common_layout(bytes.subspan(offset)) : X86Layout();
    if (layout.length == 0) layout = decoded_layout(decoder, bytes.subspan(offset));
    if (layout.length == 0) {
      out.data_starts.push_back(offset++);
      continue;
    }
    const std::uint64_t next = code.address + offset + layout.length;
    if (layout.counts_from_rip) {
      add(offset, layout.displacement, next + value_of(offset, layout.displacement), Operand::Use::data);
    } else if (spells_addresses && layout.displacement.size != 0) {
      add_if_address(offset, layout.displacement);
    }
    if (layout.jumps) {
      add(offset, layout.immediate, (next + value_of(offset, layout.immediate)) & address_bits,
          layout.calls ? Operand::Use::call : Operand::Use::jump);
    } else if (spells_addresses && layout.immediate.size != 0) {
      add_if_address(offset, layout.immediate);
    }
    offset += layout.length;
  }
  if (!is_64_bit && program.global_pointer) add_got_operands(code, decoder, *program.global_pointer, out);
}

}  // namespace diffcause
