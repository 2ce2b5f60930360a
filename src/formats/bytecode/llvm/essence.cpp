#include "formats/bytecode/llvm/essence.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "formats/bytecode/llvm/linker_symbols.h"
#include "io/digest.h"
#include "io/errors.h"
#include "io/text.h"

namespace diffcause::bitcode {
namespace {

constexpr int deepest_block = 8;

enum Code : std::uint8_t {
  producer = 1,
  offset_of_value_names = 13,
  source_name = 16,
  module_hash = 17,
  offset_of_function = 3,
  c_string = 9,
  node = 3,
  distinct_node = 5,
  strings = 35,
};

/// The others name, attach or index those that have a number.
bool is_numbered_metadata(std::uint64_t code) {
  constexpr auto others = std::to_array<std::uint64_t>({4, 6, 10, 35, 36, 38, 39});
  return std::ranges::count(others, code) == 0;
}

bool holds_only_bytes(const Entry& record) {
  return std::ranges::all_of(record.operands, [](std::uint64_t operand) { return operand <= UINT8_MAX; });
}

class EssenceReader {
 public:
  EssenceReader(std::uint64_t origin, const Deadline& deadline) : origin_(origin), deadline_(deadline) {}

  Essence read(const std::vector<Block>& blocks) {
    Bytes linker_symbols;
    for (const Block& block : blocks) {
      Bytes* table = block.id == strings_block          ? &essence_.names
                     : block.id == linker_symbols_block ? &linker_symbols
                                                        : nullptr;
      held_blob_ = table != nullptr && table->empty() ? table : nullptr;
      shared_ = shared_abbreviations(block);
      add_block(block, Cursor(block), 0);
      take_metadata_from(0);
    }
    const LinkerSymbols symbols = read_linker_symbols(linker_symbols, essence_.names, source_);
    add_bytes(symbols.entries);
    add_bytes(symbols.other_names);
    flush();
    essence_.digest = digester_.finish();
    return std::move(essence_);
  }

 private:
  struct Metadata {
    std::optional<std::string_view> text;
    bool is_acted_on = false;
  };

  void add_number(std::uint64_t number) {
    constexpr std::uint64_t goes_on = 128;
    for (; number >= goes_on; number /= goes_on) pending_ += static_cast<char>(number | goes_on);
    pending_ += static_cast<char>(number);
  }

  void add_bytes(std::string_view bytes) {
    add_number(bytes.size());
    pending_ += bytes;
  }

  void flush() {
    deadline_.check();
    digester_.add(Bytes(nullptr, pending_));
    pending_.clear();
  }

  void add_entry(const Entry& entry) {
    add_number(static_cast<std::uint64_t>(entry.type) + 1);
    add_number(entry.id);
    add_number(entry.code);
    add_number(entry.operands.size());
    for (const std::uint64_t operand : entry.operands) add_number(operand);
    add_bytes(entry.blob.view());
    if (pending_.size() > 64 * kibibyte) flush();
  }

  void add_block(const Block& block, Cursor cursor, int depth) {
    if (depth > deepest_block) throw BadInput("the blocks of the bitcode are nested too deeply", block.offset);
    const std::size_t outer_metadata = metadata_.size();
    add_number(block.id);
    add_number(block.width);
    // The name of the source has an abbreviation of its own just before it, which depends on its letters.
    Entry abbreviation;
    while (const Entry* entry = cursor.next()) {
      if (!abbreviation.operands.empty() && !(block.id == module_block && entry->is_record(source_name)))
        add_entry(abbreviation);
      abbreviation.operands.clear();
      if (entry->type == Entry::Type::abbreviation) {
        abbreviation = *entry;
      } else if (entry->type == Entry::Type::block) {
        add_entry(*entry);
        note_start(entry->block, depth);
        add_block(entry->block, Cursor(entry->block, shared_), depth + 1);
      } else if (set_apart(block.id, depth, *entry)) {
        add_entry({.code = entry->code});
      } else {
        add_entry(*entry);
      }
    }
    if (!abbreviation.operands.empty()) add_entry(abbreviation);
    add_number(0);
    if (block.id == function_block) take_metadata_from(outer_metadata);
  }

  /// A reader may jump to a block by its offset, which any longer string shifts. So what counts is where that leads.
  void note_start(const Block& block, int depth) {
    if (depth != 0) return;
    const std::uint64_t word = (block.offset - origin_) / 4;
    if (block.id == function_block) function_starts_.emplace(word, function_starts_.size());
    if (block.id == value_names_block && stated_start_) add_number(*std::exchange(stated_start_, {}) - word);
  }

  /// Tells whether the record's operands are accounted for.
  bool set_apart(std::uint64_t block, int depth, const Entry& record) {
    if (held_blob_ != nullptr && record.operands.empty()) {
      *std::exchange(held_blob_, nullptr) = record.blob;
      return true;
    }
    if (block == metadata_block) return set_metadata_apart(record);
    if (!record.blob.empty()) return false;
    if (block == module_block) return set_apart_in_module(record);
    if (block == identification_block && record.code == producer && holds_only_bytes(record)) {
      essence_.fields.push_back({Kind::toolchain, "producer", escape_bytes(record.text())});
      return true;
    }
    if (block == constants_block && record.code == c_string && holds_only_bytes(record)) {
      essence_.constant_strings += escape_bytes(record.text()) + "\n";
      add_number(record.operands.size());
      return true;
    }
    const auto start =
        block == value_names_block && depth == 1 && record.code == offset_of_function && record.operands.size() == 2
            ? function_starts_.find(record[1])
            : function_starts_.end();
    if (start != function_starts_.end()) add_entry({.code = record.code, .operands = {record[0], start->second}});
    return start != function_starts_.end();
  }

  bool set_apart_in_module(const Entry& record) {
    if (record.code == source_name && holds_only_bytes(record)) {
      source_ = record.text();
      essence_.fields.push_back({.kind = Kind::text,
                                 .name = "source file",
                                 .value = escape_bytes(source_),
                                 .reading = used_as(Use::record, "source file")});
    } else if (record.code == module_hash) {
      std::string hash;
      for (const std::uint64_t word : record.operands) hash += fmt::format("{:08x}", word);
      essence_.fields.push_back({Kind::build_id, "hash of the module", hash});
    } else if (record.code == offset_of_value_names && record.operands.size() == 1 && !stated_start_) {
      stated_start_ = record[0];
    } else {
      return false;
    }
    return true;
  }

  bool set_metadata_apart(const Entry& record) {
    if (is_numbered_metadata(record.code)) metadata_.emplace_back();
    if (record.code == node || record.code == distinct_node) {
      for (const std::uint64_t operand : record.operands) {
        if (operand - 1 < metadata_.size()) metadata_[operand - 1].is_acted_on = true;
      }
    }
    if (record.code != strings || record.operands.size() != 2) return false;
    // The blob has the lengths, and then the characters.
    BitReader lengths(record.blob.slice(0, record[1]));
    Bytes characters = record.blob.from(record[1]);
    for (std::uint64_t i = 0; i < record[0]; ++i) {
      const Bytes text = characters.slice(0, lengths.variable(6));
      metadata_.push_back({text.view()});
      characters = characters.from(text.size());
    }
    lengths.aligned(0);
    if (lengths.remaining() != 0 || !characters.empty())
      lengths.fail("the strings of the metadata have bytes to spare");
    add_number(record[0]);
    return true;
  }

  void take_metadata_from(std::size_t first) {
    for (const Metadata& item : std::span(metadata_).subspan(first)) {
      if (item.text)
        (item.is_acted_on ? essence_.metadata_strings : essence_.debug_strings) += escape_bytes(*item.text) + "\n";
    }
    metadata_.resize(first);
  }

  std::uint64_t origin_;
  const Deadline& deadline_;
  Essence essence_;
  Digester digester_{DigestAlgorithm::sha256};
  std::string pending_;
  SharedAbbreviations shared_;
  Bytes* held_blob_ = nullptr;  ///< where the blob of the block at hand goes
  std::string source_;
  std::optional<std::uint64_t> stated_start_;
  std::map<std::uint64_t, std::uint64_t> function_starts_;  ///< the number of each function, by its word
  std::vector<Metadata> metadata_;                          ///< by number
};

}  // namespace

Essence essence_of(const std::vector<Block>& blocks, std::uint64_t origin, const Deadline& deadline) {
  return EssenceReader(origin, deadline).read(blocks);
}

}  // namespace diffcause::bitcode
