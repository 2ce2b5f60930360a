// dpkg-gencontrol rounds each file up to whole KiB, and adds them up. Other packers ask du, which counts blocks.

#include "explain/installed_size.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::int64_t kib_per_block = 4;

std::int64_t number(std::string_view text) {
  constexpr std::uint64_t beyond_any_size = std::uint64_t{1} << 40U;
  return static_cast<std::int64_t>(std::min(parse_unsigned(trim(text)).value_or(0), beyond_any_size));
}

std::int64_t kib(std::string_view bytes) { return (number(bytes) + 1023) / 1024; }

/// The package that `file` is part of, not counting those that are only files in another.
const ChangedFile* package_of(const ChangedFile* file) {
  while (file != nullptr && file->node->format != "deb") file = file->parent;
  return file;
}

bool lists_installed_files(const ChangedFile& file, const ChangedFile* package) {
  const bool is_part = file.parent == package || (file.parent != nullptr && file.parent->parent == package);
  return is_part && file.node->format == "tar" && base_name(file.names.left).starts_with("data.tar");
}

}  // namespace

SizeCheck check_installed_size(const Claim& claim, std::span<const JudgedFile> files) {
  const ChangedFile* package = package_of(claim.file);
  if (package == nullptr) return SizeCheck::wrong;
  std::int64_t growth = 0;
  std::int64_t slack = 0;
  bool can_tell = true;
  // The files of a package follow it in the list.
  const auto first = std::ranges::find(files, package, &JudgedFile::file);
  for (auto file = first; file != files.end() && (file == first || file->file->path.size() > package->path.size());
       ++file) {
    can_tell = can_tell && file->file->gaps.empty();
    if (!lists_installed_files(*file->file, package)) continue;
    for (const Claim& other : file->claims) {
      can_tell = can_tell && !other.is_real();
      if (other.at.change().kind != Kind::size || other.at.change().name != "size") continue;
      growth += kib(other.values.right) - kib(other.values.left);
      slack += kib_per_block;
    }
  }
  const std::int64_t error = std::abs(number(claim.values.right) - number(claim.values.left) - growth);
  if (error == 0) return SizeCheck::exact;
  return error <= slack || !can_tell ? SizeCheck::possible : SizeCheck::wrong;
}

}  // namespace diffcause
