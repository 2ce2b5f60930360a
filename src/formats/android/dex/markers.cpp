#include "formats/android/dex/markers.h"

#include <fmt/format.h>

#include "io/json_leaves.h"
#include "io/regex.h"

namespace diffcause::android::dex {
namespace {

bool is_hash(std::string_view value) {
  static const Regex hash(R"(^[\da-f]{1,64}\z)");
  return hash.found_in(value);
}

Kind kind_of_setting(std::string_view key, std::string_view value) {
  static const Regex word(R"(^[\w.+-]{1,64}\z)");
  if (!word.found_in(value)) return Kind::content;
  if (key == "pg-map-id") return is_hash(value) ? Kind::random : Kind::content;
  // The second is the commit of the compiler.
  if (key == "version" || key == "sha-1") return Kind::toolchain;
  const bool is_option = bytecode::is_among(key, " backend compilation-mode has-checksums min-api platform r8-mode ");
  return is_option ? Kind::build_flags : Kind::content;
}

}  // namespace

bool Markers::add(std::string_view text, bytecode::Flow::Node node) {
  static const Regex start(R"(^~~(?:~|[A-Z]\w{1,30})(?=\{))");
  const std::optional<std::string_view> prefix = text.starts_with("~~") ? start.find(text) : std::nullopt;
  const auto leaves = prefix ? json_leaves(text.substr(prefix->size())) : std::nullopt;
  if (!leaves) return false;
  const std::string_view tool = prefix->substr(2);
  const auto add_setting = [&](Field field) {
    allowance_.spend(sizeof(Field) + field.name.size());
    settings_.emplace_back(std::move(field), node);
  };
  if (tool != "~") add_setting({Kind::toolchain, "compiler", std::string(tool)});
  for (const JsonLeaf& leaf : *leaves) {
    const std::string key = json_key(std::string_view(leaf.path).substr(leaf.path.empty() ? 0 : 1));
    if (tool == "~") {
      const bool is_crc = key.starts_with('L') && key.ends_with(';') && leaf.value.size() <= 8 && is_hash(leaf.value);
      add_setting({is_crc ? Kind::build_id : Kind::content, "class file of " + key, leaf.value});
    } else {
      add_setting({kind_of_setting(key, leaf.value), fmt::format("{} {}", tool, key), leaf.value});
    }
  }
  return true;
}

Fields Markers::fields(const bytecode::Flow& flow) const {
  Fields fields;
  for (const auto& [setting, node] : settings_) {
    const Passage fate = flow.reading(node).front();
    fields.push_back(setting);
    if (fate.use > Use::data && fate.use != Use::setting)
      fields.back().objection = doubt(std::string(fate.witness.view()));
  }
  return fields;
}

}  // namespace diffcause::android::dex
