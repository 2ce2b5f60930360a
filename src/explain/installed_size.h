#pragma once

#include <span>

#include "explain/claim.h"

namespace diffcause {

enum class SizeCheck {
  exact,     ///< dpkg-gencontrol would have written these two numbers
  possible,  ///< du may have, or too much else changed to tell
  wrong,
};

/// Holds a change of Installed-Size against the sizes of the files that changed in the package around it.
SizeCheck check_installed_size(const Claim& claim, std::span<const JudgedFile> files);

}  // namespace diffcause
