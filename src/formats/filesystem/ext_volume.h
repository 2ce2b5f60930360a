#pragma once

// An ext2, ext3 or ext4 volume is cut into groups of blocks, each with two bitmaps and a table of inodes. An inode maps
// its blocks by a tree of extents, or by direct and indirect pointers.

#include <map>
#include <set>

#include "formats/filesystem/ext_checksums.h"
#include "formats/filesystem/image.h"

namespace diffcause::ext {

constexpr std::size_t superblock_start = 1024;
constexpr std::uint64_t root_inode = 2;

bool has_superblock(const Bytes& image);

class Volume {
 public:
  explicit Volume(Bytes image);

  [[nodiscard]] View superblock_view() const;
  [[nodiscard]] std::uint64_t size() const { return block_count_ * block_size_; }
  [[nodiscard]] Bytes blocks(std::uint64_t first, std::uint64_t count = 1) const;
  [[nodiscard]] Bytes inode(std::uint64_t number) const;

  [[nodiscard]] std::uint64_t block_size() const { return block_size_; }
  [[nodiscard]] const Checksums& checksums() const { return checksums_; }

  /// The first `size` bytes that an inode maps. Ask once for each inode. What else its map holds goes to `oddities`.
  std::vector<image::Extent> content(std::uint64_t number, std::uint64_t size, Fields& oddities);
  /// The block of an inode's extended attributes, if it has one.
  Bytes attribute_block(const Bytes& inode, Fields& oddities);
  /// The bitmaps, descriptors and block maps met so far.
  [[nodiscard]] const std::vector<Bytes>& allocation() const { return allocation_; }
  [[nodiscard]] const std::vector<Bytes>& reserved_inodes() const { return reserved_inodes_; }
  [[nodiscard]] const std::vector<Bytes>& spare_copies() const { return spare_copies_; }

  /// Notes that an inode is in use.
  void check_inode(std::uint64_t number);
  /// How the groups and the reserved inodes depart from the files, once all of those have been met. Two volumes that
  /// were made alike have the same fields, whatever their files.
  [[nodiscard]] Fields consistency(std::uint64_t directories) const;

 private:
  struct Group {
    Bytes descriptor;
    Bytes block_bitmap;
    Bytes inode_bitmap;
    std::uint64_t inode_table = 0;
  };
  /// What the map of one inode leads to.
  struct Runs {
    std::uint64_t inode = 0;
    Fields& oddities;
    std::map<std::uint64_t, Bytes> by_start;  ///< by their first block in the file
    std::uint64_t blocks = 0;                 ///< with those of the map, and those not yet written
  };

  [[nodiscard]] std::uint64_t field(std::size_t offset, std::size_t width = 4) const;
  [[nodiscard]] bool has_backup(std::uint64_t group) const;
  void read_groups();
  void add_copies_of_descriptors(const Bytes& copies, std::uint64_t first_group);
  void check_group(std::uint64_t number);
  void check_blocks(const Bytes& run);
  void read_reserved_inodes();
  Bytes map_block(std::uint64_t number, Runs& runs);
  void add_extents(const Bytes& node, std::uint64_t depth_limit, Runs& runs);
  void add_pointers(const Bytes& pointers, unsigned depth, std::uint64_t first, Runs& runs);

  Bytes image_;
  std::uint64_t block_size_;
  std::uint64_t block_count_;
  std::uint64_t inode_size_;
  std::vector<Group> groups_;
  Checksums checksums_;
  Fields oddities_;
  std::uint64_t marked_free_ = 0;  ///< inodes and blocks that would be overwritten
  std::uint64_t blocks_met_ = 0;   ///< in files, or free
  std::uint64_t inodes_met_ = 0;
  std::uint64_t directories_ = 0;
  std::vector<Bytes> reserved_inodes_;
  std::set<std::uint64_t> attribute_blocks_;
  std::vector<Bytes> spare_copies_;
  std::vector<Bytes> allocation_;
  std::set<std::uint64_t> map_blocks_;
};

}  // namespace diffcause::ext
