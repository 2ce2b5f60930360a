#include "explain/settle.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "io/regex.h"

namespace diffcause {
namespace {

/// A program, with its separate debug file if that was compared too. Their build IDs changed alike.
using Build = std::vector<JudgedFile*>;

bool is_tool(const Judged& judged) {
  return judged.finding.is(Cause::toolchain) || judged.finding.is(Cause::build_flags);
}

bool is_stripped_trace(const Judged& judged) {
  return judged.finding.is(Consequence::build_id) || judged.finding.is(Consequence::debug_link) ||
         judged.finding.is(Consequence::debug_info);
}

template <typename Predicate>
bool any_finding(const Build& build, Predicate predicate) {
  return std::ranges::any_of(build,
                             [&](const JudgedFile* file) { return std::ranges::any_of(file->findings, predicate); });
}

std::vector<Build> builds_of(std::vector<JudgedFile>& files) {
  std::vector<Build> builds;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> by_id;
  for (JudgedFile& file : files) {
    if (!file.file->is_compiled()) continue;
    std::size_t index = builds.size();
    for (const auto& [fact, node] : file.file->changes) {
      if (fact.kind == Kind::build_id && fact.left && fact.right && file.file->node->format == "elf")
        index = by_id.try_emplace({*fact.left, *fact.right}, index).first->second;
    }
    if (index == builds.size()) builds.emplace_back();
    builds[index].push_back(&file);
  }
  return builds;
}

/// A stripped file records no options, but some leave marks that are there on one side only.
void find_hardening_marks(JudgedFile& file) {
  struct Mark {
    Regex pattern;
    std::size_t least_functions;  ///< a patch can bring the first use of a checked function too
  };
  static const auto marks = std::to_array<Mark>({{Regex(R"(\bBIND_NOW\b|Flags:.* NOW\b)"), 0},
                                                 {Regex(R"(\bGNU_RELRO\b)"), 0},
                                                 {Regex(R"(Flags:.* PIE\b)"), 0},
                                                 {Regex(R"(\.note\.gnu\.property: NOTE)"), 0},
                                                 {Regex(R"(GNU_STACK (.* RWE |with flags 0x7))"), 0},
                                                 {Regex(R"(\bUND __stack_chk_fail\b)"), 1},
                                                 {Regex(R"(\bUND __\w+_chk\b)"), 3}});
  const std::vector<Located>& changes = file.file->changes;
  if (file.file->node->format != "elf" ||
      std::ranges::all_of(file.findings, [](const Judged& judged) { return judged.finding.harmless; }))
    return;
  const auto functions = static_cast<std::size_t>(
      std::ranges::count(changes, Difference::Role::function, [](const Located& change) { return change.node->role; }));
  const bool strings_changed = std::ranges::any_of(file.findings, [](const Judged& judged) {
    return !judged.finding.harmless && judged.change->node->left_title.starts_with("strings in");
  });
  for (const Mark& mark : marks) {
    const auto find = [&](std::optional<std::string> Change::* side) {
      return std::ranges::find_if(changes, [&](const Located& change) {
        return change.fact.*side && mark.pattern.found_in(*(change.fact.*side));
      });
    };
    const auto left = find(&Change::left);
    const auto right = find(&Change::right);
    const bool may_be_a_patch = mark.least_functions > 0 && (functions < mark.least_functions || strings_changed);
    if (may_be_a_patch || (left == changes.end()) == (right == changes.end())) continue;
    file.findings.push_back({&*std::min(left, right), real(Cause::build_flags)});
    return;
  }
}

void settle_build(const Build& build) {
  for (JudgedFile* file : build) find_hardening_marks(*file);
  const bool changed = any_finding(build, [](const Judged& judged) { return !judged.finding.harmless; });
  const bool code_changed = any_finding(build, [](const Judged& judged) { return judged.finding.is(Cause::code); });
  const bool other_compiler =
      any_finding(build, [](const Judged& judged) { return judged.finding.is(Cause::toolchain); });
  const bool other_tools = any_finding(build, is_tool);
  for (JudgedFile* file : build) {
    for (Judged& judged : file->findings) {
      // Another compiler has other defaults.
      if (judged.finding.is(Cause::build_flags) && other_compiler) judged.finding.what = Cause::toolchain;
      if (is_tool(judged) && changed) judged.finding.harmless = false;
      // Other code is laid out in another way.
      const bool is_arrangement = judged.finding.is(Cause::content_order) || judged.finding.is(Cause::serialization);
      if (is_arrangement && judged.finding.harmless && (code_changed || other_tools))
        judged.finding = {Consequence::offset};
    }
  }

  // A build ID follows from any other change. Alone, it tells of one in what was stripped, or is only for a debugger.
  if (any_finding(build, [](const Judged& judged) {
        return judged.finding.is_cause() && !judged.finding.is(Cause::signature);
      }))
    return;
  for (JudgedFile* file : build) {
    const auto trace = std::ranges::find_if(file->findings, is_stripped_trace);
    if (trace != file->findings.end()) file->findings.push_back({trace->change, {Cause::debug_info_only}});
  }
}

/// Another version of an archiver, such as the JDK's jar, spells its headers in its own way.
void settle_archivers(std::vector<JudgedFile>& files) {
  std::set<const ChangedFile*> repacked;
  for (const JudgedFile& file : files) {
    if (file.has(Cause::toolchain) && file.file->parent != nullptr && file.file->parent->node->format == "zip")
      repacked.insert(file.file->parent);
  }
  for (JudgedFile& file : files) {
    if (!repacked.contains(file.file)) continue;
    for (Judged& judged : file.findings) {
      if (judged.finding.is(Cause::compression) || judged.finding.is(Cause::serialization))
        judged.finding = {Consequence::packing};
    }
  }
}

/// An archiver writes the header of a stored member in another way than that of a compressed one.
void settle_methods(JudgedFile& file) {
  std::set<std::string_view> members;
  for (const auto& [fact, node] : file.file->changes) {
    if (fact.kind == Kind::compression && fact.name == "method") members.insert(fact.member);
  }
  for (Judged& judged : file.findings) {
    if (judged.finding.is(Cause::serialization) && members.contains(judged.change->fact.member))
      judged.finding = {Consequence::packing};
  }
}

}  // namespace

void settle(std::vector<JudgedFile>& files) {
  for (const Build& build : builds_of(files)) settle_build(build);
  settle_archivers(files);
  for (JudgedFile& file : files) settle_methods(file);
  // A tool that some other file records is harmless only if no code changed anywhere.
  if (std::ranges::none_of(files, [](const JudgedFile& file) { return file.has(Cause::code); })) return;
  for (JudgedFile& file : files) {
    for (Judged& judged : file.findings) {
      if (is_tool(judged) && !file.file->is_compiled()) judged.finding.harmless = false;
    }
  }
}

}  // namespace diffcause
