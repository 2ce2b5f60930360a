#pragma once

// An ext2, ext3 or ext4 volume is cut into groups of blocks, each with two bitmaps and a table of inodes. An inode maps
// its blocks by a tree of extents, or by direct and indirect pointers.

#include <map>
#include <set>

#include "formats/filesystem/image.h"

namespace diffcause::ext {

constexpr std::size_t superblock_start = 1024;

bool has_superblock(const Bytes& image);

class Volume {
 public:
  explicit Volume(Bytes image);

  [[nodiscard]] View superblock_view() const;
  [[nodiscard]] std::uint64_t size() const { return block_count_ * block_size_; }
  [[nodiscard]] Bytes blocks(std::uint64_t first, std::uint64_t count = 1) const;
  [[nodiscard]] Bytes inode(std::uint64_t number) const;

  /// The first `size` bytes that an inode maps. Ask once for each inode.
  std::vector<image::Extent> content(const Bytes& inode, std::uint64_t size);
  /// The bitmaps, descriptors, backups and block maps met so far.
  [[nodiscard]] const std::vector<Bytes>& allocation() const { return allocation_; }

  /// Notes that an inode is in use.
  void check_inode(std::uint64_t number);
  /// How many of the inodes and blocks met so far the bitmaps give as free, and so would have overwritten.
  [[nodiscard]] std::uint64_t marked_free() const { return marked_free_; }

 private:
  struct Group {
    Bytes descriptor;
    Bytes block_bitmap;
    Bytes inode_bitmap;
    std::uint64_t inode_table = 0;
  };
  using Runs = std::map<std::uint64_t, Bytes>;  ///< by their first block in the file

  [[nodiscard]] std::uint64_t field(std::size_t offset, std::size_t width = 4) const;
  [[nodiscard]] bool has_backup(std::uint64_t group) const;
  void read_groups();
  void add_copies_of_descriptors(const Bytes& copies, std::uint64_t first_group);
  void check_blocks(const Bytes& run);
  void read_reserved_inodes();
  Bytes map_block(std::uint64_t number);
  void add_extents(const Bytes& node, std::uint64_t depth_limit, Runs& runs);
  void add_pointers(const Bytes& pointers, unsigned depth, std::uint64_t first, Runs& runs);

  Bytes image_;
  std::uint64_t block_size_;
  std::uint64_t block_count_;
  std::uint64_t inode_size_;
  std::vector<Group> groups_;
  std::uint64_t marked_free_ = 0;
  std::vector<Bytes> allocation_;
  std::set<std::uint64_t> map_blocks_;
};

}  // namespace diffcause::ext
