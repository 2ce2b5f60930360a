#include "formats/registry.h"

#include <array>

#include "formats/archive/formats.h"
#include "formats/compressed/formats.h"
#include "formats/debian/formats.h"
#include "formats/elf/elf.h"
#include "formats/text/text.h"

namespace diffcause {

std::span<const Format* const> all_formats() {
  // A tar starts with the name of its first member, which may look like any signature, so it comes first.
  static constexpr std::array formats = {
      &tar_format,  &deb_format,   &ar_format,  &gzip_format,    &xz_format,
      &zstd_format, &bzip2_format, &elf_format, &md5sums_format, &text_format,
  };
  return formats;
}

}  // namespace diffcause
