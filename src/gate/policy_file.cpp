#include "gate/policy_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "catalogue/catalogue.h"
#include "io/saved_text.h"
#include "io/text.h"
#include "io/workspace.h"

namespace diffcause {
namespace {

constexpr std::size_t largest_policy = 64 * mebibyte;

bool is_diagnosis(std::string_view id) {
  return std::ranges::any_of(catalogue().diagnoses, [id](const auto& family) {
    return std::ranges::find(family.second, id, &Diagnosis::id) != family.second.end();
  });
}

class PolicyReader {
 public:
  explicit PolicyReader(const Policy& policy) : policy_(policy) {}

  std::vector<Rule> run() {
    toml::table document;
    try {
      document = toml::parse(policy_.text);
    } catch (const toml::parse_error& error) {
      const std::vector<std::string_view> lines = split_lines(policy_.text);
      const std::size_t line = error.source().begin.line;
      refuse(error.source(), fmt::format("{}: {}", error.description(),
                                         line - 1 < lines.size() ? trim(lines[line - 1]).substr(0, 100) : ""));
    }
    std::vector<Rule> rules;
    for (const auto& [key, value] : document) {
      if (key.str() != "accept" || !value.is_array_of_tables())
        refuse(key.source(), fmt::format("'{}' does not start a rule, as [[accept]] does", key.str()));
      for (const toml::node& table : *value.as_array()) rules.push_back(rule_in(*table.as_table()));
    }
    return rules;
  }

 private:
  [[noreturn]] void refuse(const toml::source_region& where, const std::string& why) const {
    throw std::runtime_error(fmt::format("{}:{}: {}", policy_.path, where.begin.line, why));
  }

  [[nodiscard]] Rule rule_in(const toml::table& table) const {
    Rule rule{.line = table.source().begin.line};
    for (const auto& [key, value] : table) {
      const toml::array* list = value.as_array();
      if (list == nullptr || list->empty() || key.str() == "reason") {
        add(rule, key, value);
      } else {
        for (const toml::node& item : *list) add(rule, key, item);
      }
    }
    if (rule.paths.empty() && rule.causes.empty() && rule.diagnoses.empty())
      refuse(table.source(), "this [[accept]] has no path, cause or diagnosis");
    if (rule.paths.empty() && !rule.causes.empty() && std::ranges::all_of(rule.causes, is_never_harmless))
      refuse(table.source(), fmt::format("'{}' is always a real change, and only a rule with a path accepts one",
                                         name_of(*rule.causes.begin())));
    return rule;
  }

  void add(Rule& rule, const toml::key& key, const toml::node& value) const {
    const std::string_view name = key.str();
    if (name != "path" && name != "cause" && name != "diagnosis" && name != "reason")
      refuse(key.source(), fmt::format("'{}' is not one of path, cause, diagnosis, reason", name));
    const std::string text = value.value_exact<std::string>().value_or("");
    if (text.empty() && !(name == "reason" && value.is_string()))
      refuse(value.source(), fmt::format("'{}' needs a text in quotes", name));
    if (name == "path") rule.paths.add(text);
    if (name == "reason") rule.reason = text;
    if (name == "diagnosis" && !is_diagnosis(*rule.diagnoses.insert(text).first))
      refuse(value.source(), fmt::format("'{}' is no diagnosis; --diagnosis lists them", text));
    if (name != "cause") return;
    const auto* cause = std::ranges::find(cause_names, text);
    if (cause == cause_names.end()) refuse(value.source(), fmt::format("'{}' is no cause", text));
    rule.causes.insert(static_cast<Cause>(cause - cause_names.begin()));
  }

  const Policy& policy_;
};

/// The text has no control characters.
std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  return quoted + '"';
}

std::string rule_text(const std::set<std::string>& patterns, std::string_view key, std::string_view value,
                      std::string_view reason) {
  std::string list;
  for (const std::string& pattern : patterns) list += fmt::format("  {},\n", toml_string(pattern));
  return fmt::format("\n[[accept]]\npath = {}\n{} = {}\nreason = {}\n",
                     patterns.size() == 1 ? toml_string(*patterns.begin()) : "[\n" + list + "]", key,
                     toml_string(value), toml_string(reason));
}

}  // namespace

Policy read_policy(const std::string& path) {
  Workspace workspace;
  Policy policy{path};
  try {
    policy.text = read_saved_text(path, largest_policy, workspace).text.view();
  } catch (const BadInput& error) {
    throw std::runtime_error(fmt::format("{}: {}", path, error.what()));
  }
  policy.rules = PolicyReader(policy).run();
  return policy;
}

std::string narrowest_policy(const Explanation& explanation) {
  std::string text =
      "# For diffcause --policy. Put the true reason into each rule, and remove it once that is fixed.\n";
  for (const DiagnosisReport& report : explanation.diagnoses) {
    std::set<std::string> patterns;
    for (const Place& place : report.files) {
      patterns.insert(PathSet::pattern_for(place.file()));
      if (!place.renamed_file.empty()) patterns.insert(PathSet::pattern_for(place.renamed_file.view()));
    }
    const Diagnosis& diagnosis = *report.diagnosis;
    text += rule_text(patterns, "diagnosis", diagnosis.id,
                      fmt::format("{} {}, not yet looked into", name_of(report.standing), name_of(diagnosis.cause)));
  }
  std::set<std::string> partly_shown;
  bool has_other_gaps = false;
  for (const Unexamined& gap : explanation.unexamined) {
    if (gap.reason == Gap::Reason::partial) partly_shown.insert(PathSet::pattern_for(gap.file));
    has_other_gaps = has_other_gaps || (gap.reason != Gap::Reason::partial && gap.reason != Gap::Reason::filter);
  }
  if (!partly_shown.empty())
    text += rule_text(partly_shown, "diagnosis", "content", "only a part of it can be examined");
  if (has_other_gaps)
    text += "\n# Damage or a limit left something unexamined, which no rule accepts. See --explain.\n";
  return text;
}

}  // namespace diffcause
