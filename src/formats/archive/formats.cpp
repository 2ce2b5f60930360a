#include "formats/archive/formats.h"

namespace diffcause {

std::vector<const Format*> archive_formats() {
  return {&tar_format, &ar_format, &cpio_format, &rpm_format, &uimage_format, &bzimage_format};
}

}  // namespace diffcause
