#include "formats/filesystem/ext_checksums.h"

#include <isa-l/crc.h>

#include <vector>

#include "formats/filesystem/image.h"

namespace diffcause::ext {
namespace {

using image::number_at;

std::uint32_t crc16(std::string_view bytes) {
  std::uint32_t crc = UINT16_MAX;
  for (const char c : bytes) {
    crc ^= static_cast<std::uint8_t>(c);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1U ^ ((crc & 1U) != 0 ? 0xa001U : 0);
  }
  return crc;
}

}  // namespace

std::uint32_t crc32c(std::uint32_t seed, std::string_view bytes) {
  std::vector<unsigned char> copy(bytes.begin(), bytes.end());
  return crc32_iscsi(copy.data(), static_cast<int>(copy.size()), seed);
}

std::string little_endian(std::uint64_t value, std::size_t width) {
  std::string bytes;
  for (; bytes.size() < width; value >>= 8U) bytes += static_cast<char>(value);
  return bytes;
}

Checksums::Checksums(const Bytes& superblock)
    : uuid_(superblock.slice(104, 16)),
      are_present_((number_at(superblock, 100, 4) & 0x400U) != 0),
      has_old_descriptor_sums_((number_at(superblock, 100, 4) & 0x10U) != 0),
      seed_((number_at(superblock, 96, 4) & 0x2000U) != 0 ? static_cast<std::uint32_t>(number_at(superblock, 624, 4))
                                                          : crc32c(UINT32_MAX, uuid_.view())) {}

bool Checksums::fit_descriptor(std::uint64_t group, const Bytes& descriptor) const {
  const std::uint64_t stored = number_at(descriptor, 30, 2);
  std::string covered = little_endian(group, 4).append(descriptor.view());
  if (are_present_) return (crc32c(seed_, covered.replace(34, 2, 2, '\0')) & UINT16_MAX) == stored;
  return stored == (has_old_descriptor_sums_ ? crc16(covered.erase(34, 2).insert(0, uuid_.view())) : 0);
}

bool Checksums::fit_bitmap(const Bytes& bitmap, const Bytes& descriptor, std::size_t offset) const {
  const std::uint32_t crc = are_present_ ? crc32c(seed_, bitmap.view()) : 0;
  return number_at(descriptor, offset, 2) == (crc & UINT16_MAX) &&
         (descriptor.size() < 64 || number_at(descriptor, offset + 32, 2) == crc >> 16U);
}

std::uint32_t Checksums::seed_of(std::uint64_t number, const Bytes& inode) const {
  return crc32c(seed_, little_endian(number, 4).append(inode.slice(100, 4).view()));
}

bool Checksums::fit_inode(std::uint64_t number, const Bytes& inode) const {
  const bool has_high_half = inode.size() > 128 && number_at(inode, 128, 2) >= 4;
  std::string covered(inode.view());
  covered.replace(124, 2, 2, '\0');
  if (has_high_half) covered.replace(130, 2, 2, '\0');
  const std::uint32_t crc = are_present_ && !inode.all_zero() ? crc32c(seed_of(number, inode), covered) : 0;
  return number_at(inode, 124, 2) == (crc & UINT16_MAX) && (!has_high_half || number_at(inode, 130, 2) == crc >> 16U);
}

bool Checksums::fit_attributes(std::uint64_t number, const Bytes& block) const {
  const std::string covered = little_endian(number, 8) + std::string(block.view()).replace(16, 4, 4, '\0');
  return number_at(block, 16, 4) == (are_present_ ? crc32c(seed_, covered) : 0);
}

bool Checksums::fit_block(std::uint64_t number, const Bytes& inode, std::string_view covered,
                          const Bytes& stored) const {
  return !are_present_ || number_at(stored, 0, 4) == crc32c(seed_of(number, inode), covered);
}

}  // namespace diffcause::ext
