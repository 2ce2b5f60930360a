// The names of relocation types come from LLVM's tables, which are lists of ELF_RELOC(name, value).

#include <elf.h>

#include <array>

#include "formats/elf/views/machines.h"
#include "formats/elf/views/table.h"

namespace diffcause::elf {
namespace {

#define ELF_RELOC(name, value) {value, #name},

constexpr auto i386_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/i386.def>
});
constexpr auto x86_64_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/x86_64.def>
});
constexpr auto aarch64_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/AArch64.def>
});
constexpr auto arm_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/ARM.def>
});
constexpr auto powerpc_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/PowerPC.def>
});
constexpr auto powerpc64_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/PowerPC64.def>
});
constexpr auto riscv_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/RISCV.def>
});
constexpr auto systemz_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/SystemZ.def>
});
constexpr auto mips_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/Mips.def>
});
constexpr auto loongarch_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/LoongArch.def>
});
constexpr auto sparc_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/Sparc.def>
});
constexpr auto m68k_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/M68k.def>
});
constexpr auto avr_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/AVR.def>
});
constexpr auto bpf_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/BPF.def>
});
constexpr auto amdgpu_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/AMDGPU.def>
});
constexpr auto xtensa_names = std::to_array<Named>({
#include <llvm/BinaryFormat/ELFRelocs/Xtensa.def>
});

#undef ELF_RELOC

/// Types that GNU tools emit, and that LLVM lacks or spells otherwise.
constexpr auto readelf_names = std::to_array<MachineName>({
    {EM_386, 38, "R_386_SIZE32"},
    {EM_S390, 13, "R_390_GOTOFF32"},
    {EM_X86_64, 38, "R_X86_64_RELATIVE64"},
    {EM_ARM, 129, "R_ARM_THM_TLS_DESCSEQ"},
    {EM_ARM, 135, "R_ARM_THM_ALU_ABS_G3_NC"},
    {EM_PPC, 109, "R_PPC_EMB_SDA21"},
    {EM_PPC, 119, "R_PPC_PLTSEQ"},
    {EM_PPC, 120, "R_PPC_PLTCALL"},
    {EM_RISCV, 47, "R_RISCV_GPREL_I"},
    {EM_RISCV, 48, "R_RISCV_GPREL_S"},
    {EM_RISCV, 49, "R_RISCV_TPREL_I"},
    {EM_RISCV, 50, "R_RISCV_TPREL_S"},
    {EM_PPC64, 24, "R_PPC64_UADDR32"},
    {EM_PPC64, 29, "R_PPC64_PLT16_LO"},
    {EM_PPC64, 31, "R_PPC64_PLT16_HA"},
    {EM_PPC64, 43, "R_PPC64_UADDR64"},
    {EM_PPC64, 60, "R_PPC64_PLT16_LO_DS"},
    {EM_PPC64, 109, "R_PPC64_TOCSAVE"},
    {EM_PPC64, 118, "R_PPC64_ENTRY"},
    {EM_PPC64, 119, "R_PPC64_PLTSEQ"},
    {EM_PPC64, 120, "R_PPC64_PLTCALL"},
    {EM_PPC64, 121, "R_PPC64_PLTSEQ_NOTOC"},
    {EM_PPC64, 122, "R_PPC64_PLTCALL_NOTOC"},
    {EM_PPC64, 134, "R_PPC64_PLT_PCREL34"},
    {EM_PPC64, 135, "R_PPC64_PLT_PCREL34_NOTOC"},
    {EM_PPC64, 247, "R_PPC64_JMP_IREL"},
});

std::span<const Named> llvm_names(std::uint16_t machine) {
  switch (machine) {
    case EM_386:
    case EM_IAMCU: return i386_names;
    case EM_X86_64: return x86_64_names;
    case EM_AARCH64: return aarch64_names;
    case EM_ARM: return arm_names;
    case EM_PPC: return powerpc_names;
    case EM_PPC64: return powerpc64_names;
    case EM_RISCV: return riscv_names;
    case EM_S390: return systemz_names;
    case EM_MIPS: return mips_names;
    case EM_LOONGARCH: return loongarch_names;
    case EM_SPARC:
    case EM_SPARC32PLUS:
    case EM_SPARCV9: return sparc_names;
    case EM_68K: return m68k_names;
    case EM_AVR: return avr_names;
    case EM_BPF: return bpf_names;
    case EM_AMDGPU: return amdgpu_names;
    case EM_XTENSA: return xtensa_names;
    default: return {};
  }
}

}  // namespace

std::unordered_map<std::uint32_t, std::string_view> relocation_names(std::uint16_t machine) {
  std::unordered_map<std::uint32_t, std::string_view> names;
  for (const MachineName& type : readelf_names) {
    if (type.machine == machine) names.emplace(type.value, type.name);
  }
  for (const Named& type : llvm_names(machine)) names.emplace(type.value, type.name);
  return names;
}

}  // namespace diffcause::elf
