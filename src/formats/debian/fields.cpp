#include "formats/debian/fields.h"

#include <string>

#include "io/regex.h"

namespace diffcause::debian {

Reading field_reading(std::string_view name) {
  static const Regex identity(R"((?i)^(Package|Package-List|Binary|Source|Version|Architecture|Multi-Arch)$)");
  static const Regex relation(
      R"((?i)^((Pre-|Build-)?(Depends|Conflicts)(-Arch|-Indep)?|Recommends|Suggests|Enhances|Breaks|Replaces|Provides|(Static-)?Built-Using)$)");
  static const Regex prose(R"((?i)^(Description|Changes|Binary-Only-Changes)$)");
  const std::string key(name);
  if (identity.found_in(name)) return used_as(Use::loaded, key, "dpkg and apt choose the package by it");
  if (relation.found_in(name)) return used_as(Use::loaded, key, "it decides which other packages are installed");
  if (prose.found_in(name)) return used_as(Use::prose, key, "it describes the package to people");
  return used_as(Use::setting, key, "it is a field of a control file");
}

}  // namespace diffcause::debian
