#include "formats/filesystem/ext_volume.h"

#include <algorithm>
#include <array>

#include "io/errors.h"
#include "io/reader.h"

namespace diffcause::ext {
namespace {

using image::number_at;
using image::Slot;
using enum Slot::Style;

constexpr std::size_t superblock_size = 1024;

namespace at {
constexpr std::size_t first_block = 20;
constexpr std::size_t blocks_in_group = 32;
constexpr std::size_t inodes_in_group = 40;
constexpr std::size_t incompatible = 96;
constexpr std::size_t read_only_compatible = 100;
constexpr std::size_t checksum = 1020;
}  // namespace at

constexpr unsigned needs_recovery = 0x4;
constexpr unsigned meta_groups = 0x10;
constexpr unsigned wide_numbers = 0x80;

constexpr auto superblock_slots = std::to_array<Slot>({
    {"inodes", 0, 4},
    {"blocks", 4, 4},
    {"reserved blocks", 8, 4},
    {"free blocks", 12, 4, Kind::size},
    {"free inodes", 16, 4, Kind::size},
    {"block size, as a power of 2 above 1024", 24, 4},
    {"mounted", 44, 4, Kind::build_time, time},
    {"written", 48, 4, Kind::build_time, time},
    {"mount count", 52, 2, Kind::serialization},
    {"checked", 64, 4, Kind::build_time, time},
    {"features", 92, 12, Kind::content, hex},
    {"UUID", 104, 16, Kind::random, hex},
    {"label", 120, 16, Kind::text, text},
    {"last mounted on", 136, 64, Kind::build_path, text},
    {"directory hash seed", 236, 16, Kind::random, hex},
    {"created", 264, 4, Kind::build_time, time},
    {"journal blocks", 268, 60, Kind::offset, hex},
    {"KiB written", 376, 8, Kind::size},
    {"checksum seed", 624, 4, Kind::random, hex},
});

std::uint32_t crc32c(std::string_view bytes) {
  std::uint32_t crc = UINT32_MAX;
  for (const char c : bytes) {
    crc ^= static_cast<std::uint8_t>(c);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1U ^ ((crc & 1U) != 0 ? 0x82f63b78U : 0);
  }
  return crc;
}

/// From start to end.
using Stretch = std::pair<std::size_t, std::size_t>;

/// What is kept up to date in the first superblock only, or differs in each: free space, times and counts of use,
/// the state, the number of the group, the place of the journal, and the checksum.
constexpr auto superblock_counters = std::to_array<Stretch>({{12, 20},
                                                             {44, 54},
                                                             {58, 60},
                                                             {64, 68},
                                                             {90, 92},
                                                             {136, 200},
                                                             {253, 254},
                                                             {268, 336},
                                                             {344, 348},
                                                             {376, 384},
                                                             {1020, 1024}});
/// Likewise in the descriptor of a group: counts, flags and checksums.
constexpr auto descriptor_counters = std::to_array<Stretch>({{12, 32}, {44, 60}});

/// A repair goes by the copies, so one that tells another story is left to `other bytes`.
bool is_copy(const Bytes& copy, const Bytes& original, std::span<const Stretch> counters) {
  std::size_t start = 0;
  for (const auto& [from, to] : counters) {
    if (copy.clamp(start, from - start) != original.clamp(start, from - start)) return false;
    start = to;
  }
  return copy.size() == original.size() && copy.clamp(start, copy.size()) == original.clamp(start, copy.size());
}

bool is_marked(const Bytes& bitmap, std::uint64_t index) {
  return index / 8 < bitmap.size() && (bitmap.at(index / 8) >> index % 8 & 1U) != 0;
}

bool is_power_of(std::uint64_t base, std::uint64_t number) {
  while (number > 1 && number % base == 0) number /= base;
  return number == 1;
}

}  // namespace

bool has_superblock(const Bytes& image) {
  const Bytes block = image.clamp(superblock_start, superblock_size);
  return block.size() == superblock_size && block.has_at(56, "\x53\xef") && number_at(block, at::first_block, 4) <= 1 &&
         number_at(block, 24, 4) <= 6 && number_at(block, 76, 4) <= 1 &&
         number_at(block, at::blocks_in_group, 4) >= 8 && number_at(block, at::inodes_in_group, 4) > 0 &&
         number_at(block, 0, 4) % number_at(block, at::inodes_in_group, 4) == 0;
}

Volume::Volume(Bytes image)
    : image_(std::move(image)),
      block_size_(kibibyte << field(24)),
      block_count_(field(4) | ((field(at::incompatible) & wide_numbers) != 0 ? field(336) << 32U : 0)),
      inode_size_(field(76) == 0 ? 128 : field(88, 2)) {
  read_groups();
  read_reserved_inodes();
}

std::uint64_t Volume::field(std::size_t offset, std::size_t width) const {
  return number_at(image_, superblock_start + offset, width);
}

View Volume::superblock_view() const {
  const Bytes block = image_.slice(superblock_start, superblock_size);
  std::vector<Slot> slots(superblock_slots.begin(), superblock_slots.end());
  const bool is_right = crc32c(block.slice(0, at::checksum).view()) == field(at::checksum);
  slots.push_back({"checksum", at::checksum, 4, is_right ? Kind::checksum : Kind::content, hex});
  return image::fields_view("superblock", image::read_slots(block, slots), {block});
}

Bytes Volume::blocks(std::uint64_t first, std::uint64_t count) const {
  if (first > image_.size()) throw BadInput("a block lies beyond the end");
  return image_.slice(first * block_size_, count * block_size_);
}

Bytes Volume::inode(std::uint64_t number) const {
  const std::uint64_t group = (number - 1) / field(at::inodes_in_group);
  if (group >= groups_.size()) throw BadInput("its inode does not exist");
  return image_.slice(
      groups_[group].inode_table * block_size_ + (number - 1) % field(at::inodes_in_group) * inode_size_, inode_size_);
}

bool Volume::has_backup(std::uint64_t group) const {
  const bool is_sparse = (field(at::read_only_compatible) & 1U) != 0;
  return !is_sparse || group == 0 || is_power_of(3, group) || is_power_of(5, group) || is_power_of(7, group);
}

void Volume::read_groups() {
  const std::uint64_t groups = field(0) / field(at::inodes_in_group);
  const std::uint64_t size = (field(at::incompatible) & wide_numbers) != 0 ? field(254, 2) : 32;
  if (size < 32 || size > block_size_ || groups > image_.size() / block_size_)
    throw BadInput("the groups do not fit the image", superblock_start);
  const std::uint64_t in_block = block_size_ / size;
  const bool is_spread = (field(at::incompatible) & meta_groups) != 0;
  const std::uint64_t plain_blocks = is_spread ? field(260) : align_up(groups, in_block) / in_block;
  const auto start_of = [this](std::uint64_t group) {
    return group == 0 ? superblock_start / block_size_ : field(at::first_block) + group * field(at::blocks_in_group);
  };
  for (std::uint64_t group = 0; group < groups; ++group) {
    const std::uint64_t leader = group - group % in_block;
    const std::uint64_t block = group / in_block < plain_blocks ? start_of(0) + 1 + group / in_block
                                                                : start_of(leader) + (has_backup(leader) ? 1 : 0);
    const Bytes descriptor = blocks(block).slice(group % in_block * size, size);
    const auto pointer = [&](std::size_t offset) {
      return number_at(descriptor, offset, 4) | (size >= 64 ? number_at(descriptor, offset + 32, 4) << 32U : 0);
    };
    const Group& added = groups_.emplace_back(Group{descriptor, image_.clamp(pointer(0) * block_size_, block_size_),
                                                    image_.clamp(pointer(4) * block_size_, block_size_), pointer(8)});
    allocation_.insert(allocation_.end(), {descriptor, added.block_bitmap, added.inode_bitmap});
  }
  for (std::uint64_t group = 1; group < groups; ++group) {
    const std::uint64_t leader = group - group % in_block;
    // Spread descriptors have their copies in the second and the last of the groups that they describe.
    if (group / in_block >= plain_blocks && (group == leader + 1 || group == leader + in_block - 1))
      add_copies_of_descriptors(
          image_.clamp((start_of(group) + (has_backup(group) ? 1 : 0)) * block_size_, block_size_), leader);
    const Bytes spare = image_.clamp(start_of(group) * block_size_, superblock_size);
    if (!is_copy(spare, image_.slice(superblock_start, superblock_size), superblock_counters)) continue;
    allocation_.push_back(spare);
    add_copies_of_descriptors(image_.clamp((start_of(group) + 1) * block_size_,
                                           std::min(plain_blocks, field(at::blocks_in_group)) * block_size_),
                              0);
  }
}

void Volume::add_copies_of_descriptors(const Bytes& copies, std::uint64_t first_group) {
  const std::size_t size = groups_.front().descriptor.size();
  std::size_t end = 0;
  for (std::uint64_t group = first_group;
       group < groups_.size() && is_copy(copies.clamp(end, size), groups_[group].descriptor, descriptor_counters);
       ++group)
    end += size;
  allocation_.push_back(copies.slice(0, end));
}

void Volume::check_inode(std::uint64_t number) {
  constexpr unsigned inodes_unused = 0x1;
  const Group& group = groups_.at((number - 1) / field(at::inodes_in_group));
  if (!is_marked(group.inode_bitmap, (number - 1) % field(at::inodes_in_group)) ||
      (group.descriptor.at(18) & inodes_unused) != 0)
    ++marked_free_;
}

void Volume::check_blocks(const Bytes& run) {
  constexpr unsigned blocks_unused = 0x2;
  constexpr unsigned has_clusters = 0x200;
  const std::uint64_t cluster_bits =
      (field(at::read_only_compatible) & has_clusters) != 0 ? (field(28) - field(24)) % 32 : 0;
  const std::uint64_t first = image_.offset_of(run).value_or(0) / block_size_ - field(at::first_block);
  const std::uint64_t in_group = field(at::blocks_in_group);
  for (std::uint64_t block = first; block < first + run.size() / block_size_; ++block) {
    const Group* group = block / in_group < groups_.size() ? &groups_[block / in_group] : nullptr;
    if (group == nullptr || !is_marked(group->block_bitmap, block % in_group >> cluster_bits) ||
        (group->descriptor.at(18) & blocks_unused) != 0)
      ++marked_free_;
  }
}

void Volume::read_reserved_inodes() {
  constexpr std::uint64_t first_ordinary = 11;
  for (std::uint64_t number = 1; number < first_ordinary; ++number) allocation_.push_back(inode(number));
  // The journal and the list of orphans repeat the UUID. What a journal has logged is left to `other bytes`.
  if (const std::uint64_t journal = field(224); journal != 0 && (field(at::incompatible) & needs_recovery) == 0) {
    for (const image::Extent& extent : content(inode(journal), block_size_)) allocation_.push_back(extent.stored);
  }
  if (const std::uint64_t orphans = field(640); orphans != 0) {
    allocation_.push_back(inode(orphans));
    for (const image::Extent& extent : content(inode(orphans), number_at(inode(orphans), 4, 4))) {
      for (std::uint64_t end = block_size_; end <= extent.stored.size(); end += block_size_)
        allocation_.push_back(extent.stored.slice(end - 8, 8));
    }
  }
}

Bytes Volume::map_block(std::uint64_t number) {
  if (!map_blocks_.insert(number).second) throw BadInput("a block map is used twice", number * block_size_);
  check_blocks(blocks(number));
  return allocation_.emplace_back(blocks(number));
}

void Volume::add_extents(const Bytes& node, std::uint64_t depth_limit, Runs& runs) {
  constexpr std::uint64_t longest_written = 32768;
  const std::uint64_t depth = number_at(node, 6, 2);
  if (!node.starts_with("\x0a\xf3") || depth >= depth_limit) throw BadInput("an extent tree is damaged", node.offset());
  for (std::uint64_t i = 1; i <= number_at(node, 2, 2); ++i) {
    const Bytes entry = node.slice(12 * i, 12);
    if (depth > 0) {
      add_extents(map_block(number_at(entry, 4, 6)), depth, runs);
    } else if (const std::uint64_t count = number_at(entry, 4, 2); count <= longest_written) {
      runs.emplace(number_at(entry, 0, 4), blocks(number_at(entry, 6, 2) << 32U | number_at(entry, 8, 4), count));
    }
  }
}

void Volume::add_pointers(const Bytes& pointers, unsigned depth, std::uint64_t first, Runs& runs) {
  std::uint64_t span = 1;
  for (unsigned i = 0; i < depth; ++i) span *= block_size_ / 4;
  for (Reader reader(pointers); !reader.at_end(); first += span) {
    const std::uint32_t block = reader.u32();
    if (block != 0 && depth == 0) runs.emplace(first, blocks(block));
    if (block != 0 && depth > 0) add_pointers(map_block(block), depth - 1, first, runs);
  }
}

std::vector<image::Extent> Volume::content(const Bytes& inode, std::uint64_t size) {
  constexpr unsigned uses_extents = 0x80000;
  constexpr std::uint64_t direct = 12;
  const Bytes map = inode.slice(40, 60);
  Runs runs;
  if ((number_at(inode, 32, 4) & uses_extents) != 0) {
    add_extents(map, 6, runs);
  } else {
    const std::uint64_t count = block_size_ / 4;
    add_pointers(map.slice(0, 4 * direct), 0, 0, runs);
    add_pointers(map.slice(48, 4), 1, direct, runs);
    add_pointers(map.slice(52, 4), 2, direct + count, runs);
    add_pointers(map.slice(56, 4), 3, direct + count + count * count, runs);
  }
  std::vector<image::Extent> extents;
  std::uint64_t reached = 0;
  for (const auto& [first, bytes] : runs) {
    const std::uint64_t start = first * block_size_;
    if (start >= size) break;
    if (start < reached) throw BadInput("extents overlap", inode.offset());
    check_blocks(bytes);
    if (start > reached) extents.push_back({{}, start - reached});
    const std::uint64_t length = std::min<std::uint64_t>(bytes.size(), size - start);
    if (length > 0) image::append_run(extents, image_, image_.offset_of(bytes).value(), length);
    reached = start + length;
  }
  if (reached < size) extents.push_back({{}, size - reached});
  return extents;
}

}  // namespace diffcause::ext
