#include "formats/elf/views/machines.h"

#include <algorithm>
#include <array>

#include "formats/elf/views/table.h"

namespace diffcause::elf {
namespace {

constexpr auto machines = std::to_array<Named>({
    {EM_NONE, "None"},
    {EM_SPARC, "Sparc"},
    {EM_386, "Intel 80386"},
    {EM_68K, "MC68000"},
    {EM_IAMCU, "Intel MCU"},
    {EM_MIPS, "MIPS R3000"},
    {EM_PARISC, "HPPA"},
    {EM_SPARC32PLUS, "Sparc v8+"},
    {EM_PPC, "PowerPC"},
    {EM_PPC64, "PowerPC64"},
    {EM_S390, "IBM S/390"},
    {EM_ARM, "ARM"},
    {EM_SH, "Renesas / SuperH SH"},
    {EM_SPARCV9, "Sparc v9"},
    {EM_IA_64, "Intel IA-64"},
    {EM_X86_64, "Advanced Micro Devices X86-64"},
    {EM_AVR, "Atmel AVR 8-bit microcontroller"},
    {EM_OPENRISC, "OpenRISC 1000"},
    {EM_ARC_COMPACT, "ARCompact"},
    {EM_XTENSA, "Tensilica Xtensa Processor"},
    {EM_MSP430, "Texas Instruments msp430 microcontroller"},
    {EM_ALTERA_NIOS2, "Altera Nios II"},
    {EM_QDSP6, "QUALCOMM DSP6 Processor"},
    {EM_AARCH64, "AArch64"},
    {EM_MICROBLAZE, "Xilinx MicroBlaze"},
    {EM_CUDA, "NVIDIA CUDA architecture"},
    {EM_ARCV2, "ARCv2"},
    {EM_AMDGPU, "AMD GPU"},
    {EM_RISCV, "RISC-V"},
    {EM_BPF, "Linux BPF"},
    {EM_CSKY, "C-SKY"},
    {EM_LOONGARCH, "LoongArch"},
    {EM_ALPHA, "Alpha"},
});

/// Applies when the bits of `mask` have this value.
struct FlagName {
  std::uint16_t machine;
  std::uint32_t mask;
  std::uint32_t value;
  std::string_view name;
};

constexpr FlagName bit(std::uint16_t machine, std::uint32_t value, std::string_view name) {
  return {machine, value, value, name};
}

constexpr std::uint32_t mips_abi = 0xf000;
constexpr std::uint32_t mips_processor = 0xff0000;

constexpr auto flag_names = std::to_array<FlagName>({
    {EM_ARM, EF_ARM_EABIMASK, EF_ARM_EABI_UNKNOWN, "GNU EABI"},
    {EM_ARM, EF_ARM_EABIMASK, EF_ARM_EABI_VER4, "Version4 EABI"},
    {EM_ARM, EF_ARM_EABIMASK, EF_ARM_EABI_VER5, "Version5 EABI"},
    bit(EM_ARM, EF_ARM_ABI_FLOAT_SOFT, "soft-float ABI"),
    bit(EM_ARM, EF_ARM_ABI_FLOAT_HARD, "hard-float ABI"),
    bit(EM_ARM, EF_ARM_LE8, "LE8"),
    bit(EM_ARM, EF_ARM_BE8, "BE8"),
    bit(EM_PPC, EF_PPC_EMB, "emb"),
    bit(EM_PPC, EF_PPC_RELOCATABLE, "relocatable"),
    bit(EM_PPC, EF_PPC_RELOCATABLE_LIB, "relocatable-lib"),
    {EM_PPC64, EF_PPC64_ABI, 1, "abiv1"},
    {EM_PPC64, EF_PPC64_ABI, 2, "abiv2"},
    bit(EM_S390, EF_S390_HIGH_GPRS, "highgprs"),
    bit(EM_RISCV, EF_RISCV_RVC, "RVC"),
    bit(EM_RISCV, 0x8, "RVE"),
    bit(EM_RISCV, 0x10, "TSO"),
    {EM_RISCV, EF_RISCV_FLOAT_ABI, EF_RISCV_FLOAT_ABI_SOFT, "soft-float ABI"},
    {EM_RISCV, EF_RISCV_FLOAT_ABI, EF_RISCV_FLOAT_ABI_SINGLE, "single-float ABI"},
    {EM_RISCV, EF_RISCV_FLOAT_ABI, EF_RISCV_FLOAT_ABI_DOUBLE, "double-float ABI"},
    {EM_RISCV, EF_RISCV_FLOAT_ABI, EF_RISCV_FLOAT_ABI_QUAD, "quad-float ABI"},
    {EM_LOONGARCH, 0x7, 1, "SOFT-FLOAT"},
    {EM_LOONGARCH, 0x7, 2, "SINGLE-FLOAT"},
    {EM_LOONGARCH, 0x7, 3, "DOUBLE-FLOAT"},
    {EM_LOONGARCH, 0xc0, 0, "OBJ-v0"},
    {EM_LOONGARCH, 0xc0, 0x40, "OBJ-v1"},
    {EM_SPARCV9, EF_SPARCV9_MM, EF_SPARCV9_PSO, "pso"},
    {EM_SPARCV9, EF_SPARCV9_MM, EF_SPARCV9_RMO, "rmo"},
    bit(EM_MIPS, EF_MIPS_NOREORDER, "noreorder"),
    bit(EM_MIPS, EF_MIPS_PIC, "pic"),
    bit(EM_MIPS, EF_MIPS_CPIC, "cpic"),
    bit(EM_MIPS, EF_MIPS_ABI2, "abi2"),
    bit(EM_MIPS, 0x100, "32bitmode"),
    bit(EM_MIPS, EF_MIPS_NAN2008, "nan2008"),
    bit(EM_MIPS, EF_MIPS_FP64, "fp64"),
    {EM_MIPS, mips_processor, 0x8b0000, "octeon"},
    {EM_MIPS, mips_abi, 0x1000, "o32"},
    {EM_MIPS, mips_abi, 0x2000, "o64"},
    {EM_MIPS, mips_abi, 0x3000, "eabi32"},
    {EM_MIPS, mips_abi, 0x4000, "eabi64"},
    bit(EM_MIPS, 0x4000000, "mips16"),
    bit(EM_MIPS, 0x2000000, "micromips"),
    {EM_MIPS, EF_MIPS_ARCH, EF_MIPS_ARCH_1, "mips1"},
    {EM_MIPS, EF_MIPS_ARCH, EF_MIPS_ARCH_2, "mips2"},
    {EM_MIPS, EF_MIPS_ARCH, EF_MIPS_ARCH_3, "mips3"},
    {EM_MIPS, EF_MIPS_ARCH, EF_MIPS_ARCH_4, "mips4"},
    {EM_MIPS, EF_MIPS_ARCH, EF_MIPS_ARCH_5, "mips5"},
    {EM_MIPS, EF_MIPS_ARCH, EF_MIPS_ARCH_32, "mips32"},
    {EM_MIPS, EF_MIPS_ARCH, EF_MIPS_ARCH_64, "mips64"},
    {EM_MIPS, EF_MIPS_ARCH, EF_MIPS_ARCH_32R2, "mips32r2"},
    {EM_MIPS, EF_MIPS_ARCH, EF_MIPS_ARCH_64R2, "mips64r2"},
    {EM_MIPS, EF_MIPS_ARCH, 0x90000000, "mips32r6"},
    {EM_MIPS, EF_MIPS_ARCH, 0xa0000000, "mips64r6"},
});

}  // namespace

std::string machine_name(std::uint16_t machine) {
  const std::string_view name = name_of(machine, machines);
  return name.empty() ? fmt::format("<unknown>: {:#x}", machine) : std::string(name);
}

std::string machine_flag_names(std::uint16_t machine, std::uint32_t flags) {
  std::string text;
  if (flags == 0) return text;
  for (const FlagName& flag : flag_names) {
    if (flag.machine == machine && (flags & flag.mask) == flag.value) text.append(", ").append(flag.name);
  }
  return text;
}

std::string_view name_of(std::uint16_t machine, std::uint64_t value, std::span<const MachineName> names) {
  const auto found =
      std::ranges::find_if(names, [&](const MachineName& n) { return n.machine == machine && n.value == value; });
  return found == names.end() ? std::string_view() : found->name;
}

}  // namespace diffcause::elf
