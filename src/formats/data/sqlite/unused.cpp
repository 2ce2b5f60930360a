// A database is a row of pages (https://sqlite.org/fileformat.html). Tables and indexes are trees, whose pages have a
// header, then pointers to cells, then unallocated space, then the cells with free blocks between them. A long cell
// goes on in a chain of overflow pages. Pages that are no longer needed go on a list.
//
// SQLite need not wipe what it frees, so a deleted row can stay in the file, and be published with it. When a page
// splits, the old copies of its cells stay behind too, but those say nothing that the rows do not.

#include "formats/data/sqlite/unused.h"

#include <algorithm>
#include <unordered_map>

#include "io/errors.h"
#include "io/reader.h"

namespace diffcause {
namespace {

constexpr std::size_t file_header_size = 100;
/// This many bytes in a row, if they are also in use somewhere, are taken for a copy.
constexpr std::size_t window_size = 8;
/// Beyond this many, unused bytes count whether they are copies or not.
constexpr std::size_t most_windows = std::size_t{1} << 20U;

std::uint64_t read_varint(Reader& reader) {
  std::uint64_t value = 0;
  for (int i = 0; i < 8; ++i) {
    const unsigned byte = reader.u8();
    value = value << 7U | (byte & 0x7fU);
    if (byte < 0x80) return value;
  }
  return value << 8U | reader.u8();
}

class PageMap {
 public:
  PageMap(const Bytes& pages, std::uint64_t page_size)
      : pages_(pages),
        page_size_(page_size),
        usable_(page_size - pages.at(20)),
        visited_(pages.size() / page_size),
        used_(pages.size()) {}

  std::vector<bool> used_bytes(std::vector<std::uint32_t> pending) && {
    mark(pages_.slice(0, file_header_size));
    while (!pending.empty()) {
      const std::uint32_t number = pending.back();
      pending.pop_back();
      mark_tree_page(number, pending);
    }
    mark_free_list();
    // With auto-vacuum, pages at fixed places name the parent of each of the others.
    if (!pages_.slice(52, 4).all_zero()) {
      for (std::uint64_t number = 2; number <= visited_.size(); number += usable_ / 5 + 1)
        mark(visit(number).clamp(0, 5 * (visited_.size() - number)));
    }
    return std::move(used_);
  }

 private:
  void mark(const Bytes& part) {
    std::fill_n(used_.begin() + static_cast<std::ptrdiff_t>(part.offset() - pages_.offset()), part.size(), true);
  }

  Bytes visit(std::uint64_t number) {
    if (number - 1 >= visited_.size() || visited_[number - 1]) throw BadInput("a page is missing, or is used twice");
    visited_[number - 1] = true;
    return pages_.slice((number - 1) * page_size_, usable_);
  }

  void mark_tree_page(std::uint32_t number, std::vector<std::uint32_t>& children) {
    const Bytes page = visit(number);
    Reader header(page, std::endian::big);
    const unsigned type = header.seek(number == 1 ? file_header_size : 0).u8();
    const bool is_leaf = (type & 8U) != 0;
    std::size_t free_block = header.u16();
    const std::size_t count = header.u16();
    const std::size_t content_start = (header.u16() + 0xffffU) % 0x10000U + 1;
    header.skip(1);
    if (!is_leaf) children.push_back(header.u32());
    for (std::size_t i = 0; i < count; ++i) {
      Reader cell(page.from(header.u16()), std::endian::big);
      if (!is_leaf) children.push_back(cell.u32());
      mark_cell(cell, (type & 1U) != 0, is_leaf);
    }
    // The pointers to cells that have left.
    while (header.position() + 2 <= content_start) {
      const std::size_t pointer = Reader(header).u16();
      if (pointer < header.position() || pointer >= usable_) break;
      header.skip(2);
    }
    mark(header.since(0));
    for (std::size_t previous = 0; free_block > previous; free_block = header.seek(previous).u16()) {
      mark(page.slice(free_block, 4));
      previous = free_block;
    }
  }

  void mark_cell(Reader& cell, bool is_table, bool is_leaf) {
    const std::uint64_t size = is_leaf || !is_table ? read_varint(cell) : 0;
    if (is_table) read_varint(cell);
    const std::uint64_t most = is_table ? usable_ - 35 : (usable_ - 12) * 64 / 255 - 23;
    const std::uint64_t least = (usable_ - 12) * 32 / 255 - 23;
    std::uint64_t here = size <= most ? size : least + (size - least) % (usable_ - 4);
    if (here > most) here = least;
    cell.skip(here);
    std::uint32_t next = here < size ? cell.u32() : 0;
    mark(cell.since(0));
    for (std::uint64_t rest = size - here; rest > 0; rest -= std::min(rest, usable_ - 4)) {
      const Bytes page = visit(next);
      mark(page.slice(0, 4 + std::min(rest, usable_ - 4)));
      next = Reader(page, std::endian::big).u32();
    }
  }

  void mark_free_list() {
    for (std::uint32_t next = Reader(pages_, std::endian::big).seek(32).u32(); next != 0;) {
      Reader trunk(visit(next), std::endian::big);
      next = trunk.u32();
      trunk.skip(4 * std::uint64_t{trunk.u32()});
      // The numbers of pages that have been taken off the list again.
      while (trunk.remaining() >= 4 && Reader(trunk).u32() - 1 < visited_.size()) trunk.skip(4);
      mark(trunk.since(0));
    }
  }

  Bytes pages_;
  std::uint64_t page_size_;
  std::uint64_t usable_;
  std::vector<bool> visited_;
  std::vector<bool> used_;
};

/// Calls `visit` with the value and the end of each window whose bytes are all in use, or all not, and are not all
/// zero.
template <typename Visit>
void for_each_window_of(std::string_view bytes, const std::vector<bool>& used, bool in_use, Visit visit) {
  std::uint64_t window = 0;
  for (std::size_t i = 0, run = 0; i < bytes.size(); ++i) {
    window = window << 8U | static_cast<std::uint8_t>(bytes[i]);
    run = used[i] == in_use ? run + 1 : 0;
    if (run >= window_size && window != 0) visit(window, i + 1);
  }
}

}  // namespace

std::string sqlite_unused_bytes(const Bytes& pages, std::uint64_t page_size, std::vector<std::uint32_t> roots) {
  if (page_size < 512) throw BadInput("the pages are too small");
  const std::string_view bytes = pages.view();
  const std::vector<bool> used = PageMap(pages, page_size).used_bytes(std::move(roots));

  std::unordered_map<std::uint64_t, bool> is_copy;
  for_each_window_of(bytes, used, false, [&](std::uint64_t window, std::size_t) {
    if (is_copy.size() < most_windows) is_copy.try_emplace(window);
  });
  std::vector<bool> explained = used;
  if (!is_copy.empty()) {
    for_each_window_of(bytes, used, true, [&](std::uint64_t window, std::size_t) {
      if (const auto found = is_copy.find(window); found != is_copy.end()) found->second = true;
    });
    for_each_window_of(bytes, used, false, [&](std::uint64_t window, std::size_t end) {
      if (const auto found = is_copy.find(window); found != is_copy.end() && found->second)
        std::fill_n(explained.begin() + static_cast<std::ptrdiff_t>(end - window_size), window_size, true);
    });
  }
  std::string rest;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != '\0' && !explained[i]) rest += bytes[i];
  }
  return rest;
}

}  // namespace diffcause
