#include "formats/zip/formats.h"

namespace diffcause {

std::vector<const Format*> zip_formats() {
  return {&zip_format, &wheel_record_format, &manifest_format, &jar_signature_format};
}

}  // namespace diffcause
