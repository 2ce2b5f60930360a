#pragma once

#include <deque>
#include <vector>

#include "explain/claim.h"

namespace diffcause {

/// The claims about every change, file by file. Each cause has its diagnosis, and each consequence its parent. They
/// point at each other and into `files`.
std::vector<JudgedFile> judge(const std::deque<ChangedFile>& files);

}  // namespace diffcause
