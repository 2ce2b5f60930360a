#pragma once

// What dpkg, apt and the archive do with each field of a control file, a .changes, a .dsc or a .buildinfo.

#include <string_view>

#include "model/use.h"

namespace diffcause::debian {

/// The reading of the value of a field. Names are matched whatever their case, as dpkg does.
Reading field_reading(std::string_view name);

}  // namespace diffcause::debian
