#pragma once

// With the feature `metadata_csum`, each structure of an ext4 volume has a CRC-32C, and the kernel refuses one that is
// wrong. They all start from a seed that comes from the UUID, so they differ whenever that does.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "io/bytes.h"

namespace diffcause::ext {

/// Goes on from `seed`, without the usual inversions.
std::uint32_t crc32c(std::uint32_t seed, std::string_view bytes);

/// Each function tells whether a structure's checksum is right, or the volume has none.
class Checksums {
 public:
  explicit Checksums(const Bytes& superblock);

  [[nodiscard]] bool are_present() const { return are_present_; }
  [[nodiscard]] bool fit_descriptor(std::uint64_t group, const Bytes& descriptor) const;
  /// The descriptor has the low half of the checksum at `offset`.
  [[nodiscard]] bool fit_bitmap(const Bytes& bitmap, const Bytes& descriptor, std::size_t offset) const;
  [[nodiscard]] bool fit_inode(std::uint64_t number, const Bytes& inode) const;
  [[nodiscard]] bool fit_attributes(std::uint64_t number, const Bytes& block) const;
  /// Of a block that belongs to an inode: `stored` is that of `covered`.
  [[nodiscard]] bool fit_block(std::uint64_t number, const Bytes& inode, std::string_view covered,
                               const Bytes& stored) const;

 private:
  [[nodiscard]] std::uint32_t seed_of(std::uint64_t number, const Bytes& inode) const;

  Bytes uuid_;
  bool are_present_;
  bool has_old_descriptor_sums_;
  std::uint32_t seed_;
};

std::string little_endian(std::uint64_t value, std::size_t width);

}  // namespace diffcause::ext
