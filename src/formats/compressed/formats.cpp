#include "formats/compressed/formats.h"

namespace diffcause {

std::vector<const Format*> compressed_formats() {
  return {&gzip_format, &xz_format,   &zstd_format, &bzip2_format,
          &lz4_format,  &lzip_format, &lzma_format, &rust_object_format};
}

}  // namespace diffcause
