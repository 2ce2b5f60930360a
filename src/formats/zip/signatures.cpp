#include "formats/zip/signatures.h"

#include "formats/data/asn1.h"
#include "formats/zip/content.h"
#include "formats/zip/manifests.h"

namespace diffcause::zip {
namespace {

constexpr std::string_view package_signature = ".signature.p7s";

std::string_view stem_of(const Entry& entry) { return entry.name.substr(0, entry.name.rfind('.')); }

bool holds_signature(const Entry& entry, Workspace& workspace) {
  if (!entry.local || entry.size > largest_manifest) return false;
  std::string problem;
  const Bytes content = StreamReader(open_entry(entry, problem, workspace), workspace).take(largest_manifest);
  if (entry.name.ends_with(".SF")) return is_signature_file(content.view());
  const std::optional<Asn1Object> object = read_asn1_object(content);
  return object && !object->signature.empty() && object->encoded.size() == content.size();
}

}  // namespace

std::optional<std::string_view> signature_role(std::string_view name) {
  if (is_in_meta_inf(name, ".SF")) return "/signature file";
  if (is_in_meta_inf(name, ".RSA") || is_in_meta_inf(name, ".DSA") || is_in_meta_inf(name, ".EC"))
    return "/signature block";
  if (name == package_signature) return "/package signature";
  return std::nullopt;
}

Signatures::Signatures(const Archive& archive) {
  for (const Entry& entry : archive.entries) {
    if (!signature_role(entry.name)) continue;
    Halves& halves = by_stem_[stem_of(entry)];
    (entry.name.ends_with(".SF") ? halves.digests : halves.block) = &entry;
  }
}

bool Signatures::is_true(const Entry& entry, Workspace& workspace) const {
  if (entry.name == package_signature) return holds_signature(entry, workspace);
  const auto [digests, block] = by_stem_.at(stem_of(entry));
  return digests != nullptr && block != nullptr && (digests == &entry || block == &entry) &&
         holds_signature(*digests, workspace) && holds_signature(*block, workspace);
}

}  // namespace diffcause::zip
