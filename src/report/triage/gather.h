#pragma once

#include <string>
#include <vector>

#include "report/triage/triage.h"

namespace diffcause {

/// The files that tell of one package: they lie in one folder, and their names differ only in their endings.
struct PackageFiles {
  std::string name;
  std::vector<std::string> sources;  ///< the one that is likeliest to be an explanation comes first
  std::string report;                ///< the best one to show a reader
};

/// Looks at names only. Folders are searched at any depth, without their hidden files.
std::vector<PackageFiles> gather_packages(const std::vector<std::string>& paths, std::vector<Trouble>& unreadable);

}  // namespace diffcause
