// The loader learns which pointers to rebase or bind in one of two ways: from little programs of opcodes, or from
// chains that run through the pointers themselves. The exports are a trie of names.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/executable/macho/program.h"
#include "io/text.h"

namespace diffcause::executable::macho {
namespace {

constexpr std::uint8_t word = 8;

/// The low byte of a fixup's type says which table it is from. The others hold the type and flags that it has there.
enum Source : std::uint32_t { rebases = 1, bindings, weak_bindings, lazy_bindings };

std::string imported(std::string_view name, std::int64_t library) {
  return fmt::format("{}@{}", escape_bytes(name), library);
}

class LoaderTables {
 public:
  LoaderTables(const Image& image, const Program& program, ProgramDetails& out)
      : image_(image), program_(program), out_(out), allowance_(image.file) {}

  void run() {
    for (const CommandType type : {dyld_info, dyld_info_only}) {
      read_rebases(Reader(image_.table_of(type)));
      for (const Source source : {bindings, lazy_bindings, weak_bindings})
        read_bindings(Reader(image_.table_of(type, 8 * std::size_t{source - 1})), source);
      read_exports(image_.table_of(type, 32));
    }
    read_exports(image_.table_of(exports_trie));
    if (const Bytes chains = image_.table_of(chained_fixups); !chains.empty()) read_chains(chains);
    out_.tables.insert(out_.tables.end(), {std::move(exports_), std::move(names_)});
  }

 private:
  void add(Fixup fixup) {
    allowance_.spend(sizeof(Fixup) + fixup.symbol.size());
    out_.fixups.push_back(std::move(fixup));
  }

  std::uint64_t read_place(Reader& opcodes, unsigned segment) const {
    if (segment >= image_.segments.size()) opcodes.fail("a fixup is in no segment");
    return image_.segments[segment].address + opcodes.uleb128();
  }

  static void expect_end(Reader& opcodes) {
    if (!opcodes.bytes(opcodes.remaining()).all_zero()) opcodes.fail("something follows the last fixup");
  }

  void read_rebases(Reader opcodes) {
    std::uint64_t address = 0;
    std::uint32_t type = 0;
    const auto repeat = [&](std::uint64_t count, std::uint64_t skip) {
      for (; count > 0; --count, address += word + skip) {
        rebased_[address] = out_.fixups.size();
        add({.address = address,
             .size = word,
             .type = rebases | type << 8U,
             .target = program_.number_at(address, word)});
      }
    };
    while (!opcodes.at_end()) {
      const unsigned opcode = opcodes.u8();
      const unsigned small = opcode & 0xfU;
      switch (opcode >> 4U) {
        case 0: return expect_end(opcodes);
        case 1: type = small; break;
        case 2: address = read_place(opcodes, small); break;
        case 3: address += opcodes.uleb128(); break;
        case 4: address += std::uint64_t{small} * word; break;
        case 5: repeat(small, 0); break;
        case 6: repeat(opcodes.uleb128(), 0); break;
        case 7: repeat(1, opcodes.uleb128()); break;
        case 8: {
          const std::uint64_t count = opcodes.uleb128();
          repeat(count, opcodes.uleb128());
          break;
        }
        default: opcodes.fail("a rebase has an unknown opcode");
      }
    }
  }

  /// Until its first use, a lazy pointer leads to a helper, which passes the offset of its opcodes to the loader.
  void bind(Fixup fixup, Source source, std::size_t offset) {
    if (source == lazy_bindings)
      names_.rows.push_back({fmt::format("{} is bound from offset {}", fixup.symbol.view(), offset)});
    const auto rebase = source == lazy_bindings ? rebased_.extract(fixup.address) : decltype(rebased_)::node_type();
    if (rebase.empty()) return add(std::move(fixup));
    allowance_.spend(fixup.symbol.size());
    Fixup& both = out_.fixups[rebase.mapped()];
    both = {.address = fixup.address,
            .size = word,
            .type = fixup.type | (both.type >> 8U) << 24U,
            .symbol = fixup.symbol,
            .addend = fixup.addend,
            .target = both.target};
  }

  void read_bindings(Reader opcodes, Source source) {
    constexpr unsigned strong_definition = 8;
    Fixup next;
    std::string_view name;
    std::int64_t library = 0;
    std::uint32_t type = 0;
    std::uint32_t flags = 0;
    std::size_t start = 0;
    const auto repeat = [&](std::uint64_t count, std::uint64_t skip) {
      next.symbol = imported(name, library);
      allowance_.spend(name.size());
      next.type = source | type << 8U | flags << 16U;
      for (; count > 0; --count, next.address += word + skip) bind(next, source, start);
    };
    while (!opcodes.at_end()) {
      const unsigned opcode = opcodes.u8();
      const unsigned small = opcode & 0xfU;
      switch (opcode >> 4U) {
        case 0:
          if (source != lazy_bindings) return expect_end(opcodes);
          start = opcodes.position();
          next = {};
          break;
        case 1: library = small; break;
        case 2: library = static_cast<std::int64_t>(opcodes.uleb128()); break;
        case 3: library = small == 0 ? 0 : std::int64_t{small} - 16; break;
        case 4:
          name = opcodes.c_string();
          flags = small;
          if ((flags & strong_definition) != 0)
            names_.rows.push_back({escape_bytes(name) + " overrides weak definitions"});
          break;
        case 5: type = small; break;
        case 6: next.addend = opcodes.sleb128(); break;
        case 7: next.address = read_place(opcodes, small); break;
        case 8: next.address += opcodes.uleb128(); break;
        case 9: repeat(1, 0); break;
        case 10: repeat(1, opcodes.uleb128()); break;
        case 11: repeat(1, std::uint64_t{small} * word); break;
        case 12: {
          const std::uint64_t count = opcodes.uleb128();
          repeat(count, opcodes.uleb128());
          break;
        }
        default: opcodes.fail("a binding has an unknown opcode");
      }
    }
  }

  std::vector<Fixup> read_imports(const Bytes& table) {
    Reader header(table);
    Reader entries(table.from(header.seek(8).u32()));
    Reader names(table.from(header.u32()));
    const std::uint32_t count = header.u32();
    const std::uint32_t format = header.u32();
    if (format < 1 || format > 3 || header.u32() != 0) header.fail("its imports have an unknown format");
    const bool is_wide = format == 3;
    std::vector<Fixup> imports;
    while (imports.size() < count) {
      const std::int64_t library = entries.signed_number(is_wide ? 2 : 1);
      const std::uint64_t rest = entries.number(is_wide ? 6 : 3);
      imports.push_back({.size = word,
                         .type = static_cast<std::uint32_t>(bindings | (rest & 1U) << 16U),
                         .symbol = imported(names.seek(rest >> (is_wide ? 16U : 1U)).c_string(), library),
                         .addend = format == 1 ? 0 : entries.signed_number(is_wide ? 8 : 4)});
      allowance_.spend(imports.back().symbol.size());
      names_.rows.push_back({std::string(imports.back().symbol.view())});
    }
    return imports;
  }

  void follow_chain(std::uint64_t address, std::uint64_t base, const std::vector<Fixup>& imports) {
    for (std::uint64_t step = 1; step != 0; address += step) {
      const std::optional<std::uint64_t> link = program_.number_at(address, word);
      if (!link) throw BadInput("a chain of fixups leaves the sections");
      step = 4 * (*link >> 51U & 0xfffU);
      if (*link >> 63U == 0) {
        const auto top_bits = static_cast<std::uint32_t>(*link >> 36U & 0x7fffU);
        add({.address = address,
             .size = word,
             .type = rebases | top_bits << 8U,
             .target = base + (*link & 0xfffffffffU)});
        continue;
      }
      if ((*link & 0xffffffU) >= imports.size()) throw BadInput("a fixup names no import");
      Fixup fixup = imports[*link & 0xffffffU];
      fixup.address = address;
      fixup.addend = static_cast<std::int64_t>(static_cast<std::uint64_t>(fixup.addend) + (*link >> 24U & 0x7ffffffU));
      add(std::move(fixup));
    }
  }

  void read_chains(const Bytes& table) {
    constexpr unsigned absolute_targets = 2;
    constexpr unsigned relative_targets = 6;
    constexpr unsigned no_chain = 0xffff;
    Reader header(table);
    if (header.u32() != 0) header.fail("its chained fixups have an unknown version");
    const Bytes starts = table.from(header.u32());
    const std::vector<Fixup> imports = read_imports(table);
    Reader segments(starts);
    for (std::uint32_t count = segments.u32(); count > 0; --count) {
      const std::uint32_t offset = segments.u32();
      if (offset == 0) continue;
      Reader segment(starts.from(offset));
      const std::uint64_t page_size = segment.skip(4).u16();
      const unsigned format = segment.u16();
      if (format != absolute_targets && format != relative_targets) segment.fail("its pointers have an unknown format");
      std::uint64_t page = image_.base() + segment.u64();
      for (unsigned pages = segment.skip(4).u16(); pages > 0; --pages, page += page_size) {
        allowance_.spend(word);
        if (const unsigned first = segment.u16(); first != no_chain)
          follow_chain(page + first, format == relative_targets ? image_.base() : 0, imports);
      }
    }
  }

  void add_export(const std::string& name, Reader entry) {
    constexpr unsigned absolute = 2;
    constexpr unsigned reexported = 8;
    const std::uint64_t flags = entry.uleb128();
    AddressTable::Row row{fmt::format("{}, flags {:#x}", escape_bytes(name), flags)};
    if ((flags & reexported) != 0 || (flags & 3U) == absolute) row.text += ", " + to_hex(entry.text(entry.remaining()));
    while (!entry.at_end()) row.addresses.push_back(image_.base() + entry.uleb128());
    const LoadedSection* section = row.addresses.empty() ? nullptr : program_.section_at(row.addresses.front());
    if (section != nullptr && section->role == LoadedSection::Role::code)
      out_.landmarks.push_back({.name = name, .address = row.addresses.front()});
    exports_.rows.push_back(std::move(row));
  }

  void read_exports(const Bytes& trie) {
    if (trie.empty()) return;
    std::vector<std::pair<std::uint64_t, std::string>> pending{{0, ""}};
    std::set<std::uint64_t> seen;
    while (!pending.empty()) {
      const auto [offset, name] = std::move(pending.back());
      pending.pop_back();
      Reader node(trie);
      if (!seen.insert(offset).second) node.fail("the exports do not form a tree");
      const Bytes entry = node.bytes(node.seek(offset).uleb128());
      allowance_.spend(word * entry.size());
      if (!entry.empty()) add_export(name, Reader(entry));
      for (unsigned count = node.u8(); count > 0; --count) {
        std::string longer = name + std::string(node.c_string());
        allowance_.spend(word + longer.size());
        pending.emplace_back(node.uleb128(), std::move(longer));
      }
    }
  }

  const Image& image_;
  const Program& program_;
  ProgramDetails& out_;
  Allowance allowance_;
  std::map<std::uint64_t, std::size_t> rebased_;  ///< the index of the fixup at each address
  AddressTable exports_{"exports"};
  AddressTable names_{"imports"};
};

}  // namespace

void add_loader_tables(const Image& image, const Program& program, ProgramDetails& out) {
  LoaderTables(image, program, out).run();
}

}  // namespace diffcause::executable::macho
