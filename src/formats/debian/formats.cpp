#include "formats/debian/formats.h"

namespace diffcause {

std::vector<const Format*> debian_formats() {
  return {
      &deb_format,        &md5sums_format, &debian::control_format, &debian::changes_format, &debian::buildinfo_format,
      &debian::dsc_format};
}

}  // namespace diffcause
