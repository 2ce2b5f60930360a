#include "formats/elf/views/note_text.h"

#include <algorithm>
#include <array>
#include <optional>

#include "formats/elf/views/table.h"
#include "io/errors.h"
#include "io/text.h"

namespace diffcause::elf {
namespace {

using Decoded = std::optional<std::string>;

std::string spaced_hex(std::string_view bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) text.append(to_hex(bytes.substr(i, 1))).append(" ");
  return text;
}

bool is_plain(std::string_view text) { return std::ranges::all_of(text, is_printable_ascii); }

/// A string followed by nothing but NULs. The note's size tells how many.
Decoded padded_string(std::string_view label, const Bytes& bytes) {
  const std::string_view text = until_nul(bytes.view());
  if (!is_plain(text) || !bytes.from(text.size()).all_zero()) return std::nullopt;
  return fmt::format("    {}: {}", label, text);
}

Decoded build_id(const Image& /*image*/, const Bytes& bytes) { return "    Build ID: " + to_hex(bytes.view()); }

Decoded gold_version(const Image& /*image*/, const Bytes& bytes) { return padded_string("Version", bytes); }

Decoded packaging(const Image& /*image*/, const Bytes& bytes) { return padded_string("Packaging Metadata", bytes); }

Decoded dlopen_metadata(const Image& /*image*/, const Bytes& bytes) { return padded_string("Dlopen Metadata", bytes); }

Decoded abi_tag(const Image& image, const Bytes& bytes) {
  constexpr auto systems =
      std::to_array<std::string_view>({"Linux", "Hurd", "Solaris", "FreeBSD", "NetBSD", "Syllable", "NaCl"});
  Reader in = image.reader(bytes);
  const std::array words = {in.u32(), in.u32(), in.u32(), in.u32()};
  if (!in.at_end() || words[0] >= systems.size()) return std::nullopt;
  return fmt::format("    OS: {}, ABI: {}.{}.{}", systems.at(words[0]), words[1], words[2], words[3]);
}

Decoded probe(const Image& image, const Bytes& bytes) {
  const std::size_t word = image.word_size();
  Reader in = image.reader(bytes);
  const std::array addresses = {in.number(word), in.number(word), in.number(word)};
  const std::array strings = {in.c_string(), in.c_string(), in.c_string()};
  if (!in.at_end() || !std::ranges::all_of(strings, is_plain)) return std::nullopt;
  return fmt::format(
      "    Provider: {1}\n    Name: {2}\n    Location: 0x{4:0{0}x}, Base: 0x{5:0{0}x}, Semaphore: 0x{6:0{0}x}\n"
      "    Arguments: {3}",
      2 * word, strings[0], strings[1], strings[2], addresses[0], addresses[1], addresses[2]);
}

constexpr auto x86_levels = std::to_array<std::string_view>({"x86-64-baseline", "x86-64-v2", "x86-64-v3", "x86-64-v4"});
constexpr auto x86_protections = std::to_array<std::string_view>({"IBT", "SHSTK", "LAM_U48", "LAM_U57"});
constexpr auto x86_features = std::to_array<std::string_view>(
    {"x86", "x87", "MMX", "XMM", "YMM", "ZMM", "FXSR", "XSAVE", "XSAVEOPT", "XSAVEC", "TMM", "MASK"});
constexpr auto aarch64_features = std::to_array<std::string_view>({"BTI", "PAC", "GCS"});
constexpr auto general_needs = std::to_array<std::string_view>({"indirect external access"});

/// A property that is a word of flags.
struct FlagProperty {
  std::uint16_t machine;  ///< EM_NONE for any, and EM_X86_64 for i386 too
  std::uint32_t type;
  std::string_view label;
  std::span<const std::string_view> bits;
  std::string_view when_zero;
};

constexpr auto flag_properties = std::to_array<FlagProperty>({
    {EM_X86_64, GNU_PROPERTY_X86_ISA_1_USED, "x86 ISA used", x86_levels, ""},
    {EM_X86_64, GNU_PROPERTY_X86_ISA_1_NEEDED, "x86 ISA needed", x86_levels, ""},
    {EM_X86_64, GNU_PROPERTY_X86_FEATURE_1_AND, "x86 feature", x86_protections, "<None>"},
    {EM_X86_64, 0xc0010001, "x86 feature used", x86_features, "<None>"},
    {EM_X86_64, 0xc0008001, "x86 feature needed", x86_features, "<None>"},
    {EM_AARCH64, GNU_PROPERTY_AARCH64_FEATURE_1_AND, "AArch64 feature", aarch64_features, ""},
    {EM_NONE, GNU_PROPERTY_1_NEEDED, "1_needed", general_needs, "<None>"},
});

std::string property(const Image& image, std::uint32_t type, const Bytes& data) {
  const std::uint16_t machine = image.machine() == EM_386 ? EM_X86_64 : image.machine();
  for (const FlagProperty& known : flag_properties) {
    if (known.type != type || data.size() != 4 || (known.machine != EM_NONE && known.machine != machine)) continue;
    const std::uint32_t bits = image.reader(data).u32();
    return fmt::format("{}: {}", known.label, bits == 0 ? known.when_zero : bit_names(bits, known.bits, ", "));
  }
  if (type == GNU_PROPERTY_STACK_SIZE && data.size() == image.word_size()) {
    return "stack size: " + c_hex(image.reader(data).number(data.size()));
  }
  if (type == GNU_PROPERTY_NO_COPY_ON_PROTECTED && data.empty()) return "no copy on protected ";
  const std::string_view range = type < GNU_PROPERTY_LOUSER ? "processor-specific" : "application-specific";
  return fmt::format("<{} type {} data: {}>", type < GNU_PROPERTY_LOPROC ? "unknown" : range, c_hex(type),
                     spaced_hex(data.view()));
}

Decoded properties(const Image& image, const Bytes& bytes) {
  std::string text = "      Properties: ";
  for (Reader in = image.reader(bytes); !in.at_end();) {
    if (in.position() > 0) text += ", ";
    const std::uint32_t type = in.u32();
    const std::uint32_t size = in.u32();
    text += property(image, type, in.bytes(size));
    if (!in.bytes(align_up(size, image.word_size()) - size).all_zero()) return std::nullopt;
  }
  return text;
}

struct NoteType {
  std::string_view owner;
  std::uint32_t type;
  std::string_view name;
  Decoded (*decode)(const Image&, const Bytes&) = nullptr;
};

constexpr auto note_types = std::to_array<NoteType>({
    {"GNU", NT_GNU_ABI_TAG, "NT_GNU_ABI_TAG (ABI version tag)", abi_tag},
    {"GNU", NT_GNU_HWCAP, "NT_GNU_HWCAP (DSO-supplied software HWCAP info)"},
    {"GNU", NT_GNU_BUILD_ID, "NT_GNU_BUILD_ID (unique build ID bitstring)", build_id},
    {"GNU", NT_GNU_GOLD_VERSION, "NT_GNU_GOLD_VERSION (gold version)", gold_version},
    {"GNU", NT_GNU_PROPERTY_TYPE_0, "NT_GNU_PROPERTY_TYPE_0", properties},
    {"stapsdt", 3, "NT_STAPSDT (SystemTap probe descriptors)", probe},
    {"Go", 4, "GO BUILDID"},
    {"FDO", 0xcafe1a7e, "FDO_PACKAGING_METADATA", packaging},
    {"FDO", 0x407c0c0a, "FDO_DLOPEN_METADATA", dlopen_metadata},
});

/// What a type means if its owner gives it no meaning, outside core files.
constexpr auto general_types = std::to_array<Named>(
    {{1, "NT_VERSION (version)"}, {2, "NT_ARCH (architecture)"}, {0x100, "OPEN"}, {0x101, "func"}});

const NoteType* find_type(const Note& note) {
  const auto* found = std::ranges::find_if(
      note_types, [&](const NoteType& known) { return known.owner == note.owner && known.type == note.type; });
  return found == note_types.end() ? nullptr : found;
}

}  // namespace

std::string note_type(const Image& image, const Note& note) {
  if (const NoteType* known = find_type(note)) return std::string(known->name);
  const std::string_view name = image.header().type == ET_CORE ? "" : name_of(note.type, general_types);
  return name.empty() ? fmt::format("Unknown note type: ({:#010x})", note.type) : std::string(name);
}

std::string note_description(const Image& image, const Note& note) {
  if (const NoteType* known = find_type(note); known != nullptr && known->decode != nullptr) {
    try {
      if (Decoded text = known->decode(image, note.description)) return *std::move(text);
    } catch (const BadInput&) {
      return "   corrupt description data: " + spaced_hex(note.description.view());
    }
  }
  return note.description.empty() ? "" : "   description data: " + spaced_hex(note.description.view());
}

}  // namespace diffcause::elf
