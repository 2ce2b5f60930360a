#pragma once

// A jar is signed by two members of one name: a list of digests, and the signature of that. A NuGet package has one.
// Any file can be given such a name, so it counts as a signature only once it has been looked into.

#include <map>
#include <optional>
#include <string_view>

#include "formats/zip/archive.h"
#include "io/workspace.h"

namespace diffcause::zip {

/// What a member of this name pairs by, if it is named as a signature.
std::optional<std::string_view> signature_role(std::string_view name);

/// It must not outlive the archive.
class Signatures {
 public:
  explicit Signatures(const Archive& archive);

  /// Whether the entry holds what its name says, and so does its other half if it needs one.
  [[nodiscard]] bool is_true(const Entry& entry, Workspace& workspace) const;

 private:
  struct Halves {
    const Entry* digests = nullptr;
    const Entry* block = nullptr;
  };

  std::map<std::string_view, Halves> by_stem_;
};

}  // namespace diffcause::zip
