#include "report/triage/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "io/text.h"
#include "report/html/markup.h"
#include "report/json_list.h"

namespace diffcause {
namespace {

constexpr std::array verdicts = {Verdict::real_change, Verdict::incomplete, Verdict::unproven, Verdict::noise_only,
                                 Verdict::identical};

constexpr std::string_view text_start = "Triage of ";
constexpr std::string_view json_start = R"({"diffcause-triage-version": )";
constexpr std::string_view causes_header = "cause,packages,real,clears,may_clear,fix,unproven\r\n";
constexpr std::string_view packages_header =
    "package,verdict,fully_examined,real_causes,harmless_causes,report,error,unproven_causes\r\n";

std::string causes_of(const Findings& findings, Standing standing) {
  std::string names;
  for (const Findings::Found& found : findings.causes) {
    if (found.standing == standing) names.append(names.empty() ? "" : " ").append(found.cause);
  }
  return names;
}

/// Writes the first of `count` lines, and a word on the rest.
void write_some(std::size_t count, Output& out, const std::function<std::string(std::size_t)>& line) {
  constexpr std::size_t most = 20;
  for (std::size_t i = 0; i < std::min(count, most); ++i) out << "  " << visible(line(i)) << "\n";
  if (count > most) out << fmt::format("  and {} more, which the other formats list\n", count - most);
}

void write_troubles(std::string_view title, const std::vector<Trouble>& troubles, Output& out) {
  if (troubles.empty()) return;
  out << "\n" << title << ":\n";
  write_some(troubles.size(), out, [&](std::size_t i) { return troubles[i].name + ": " + troubles[i].why; });
}

void write_cause_table(const Triage& triage, Standing standing, std::string_view title, Output& out) {
  constexpr std::string_view row = "{:<18} {:>8} {:>7} {:>10}{}\n";
  bool is_first = true;
  for (const RankedCause& cause : triage.causes) {
    if (cause.standing() != standing) continue;
    if (std::exchange(is_first, false)) out << "\n" << fmt::format(row, title, "affects", "clears", "may clear", "");
    out << fmt::format(row, cause.name, cause.packages.size(), cause.clears, cause.may_clear, cause.share("   "));
    if (cause.fixes.empty()) continue;
    const std::size_t share = cause.fixes.front().packages;
    out << "  Fix" << (share < cause.packages.size() ? fmt::format(" for {}", share) : "") << ": "
        << visible(cause.best_fix()) << "\n";
  }
}

/// Quoted, on one line, and with an apostrophe before whatever a spreadsheet would take for a formula.
std::string csv_cell(std::string_view text) {
  const std::string shown = visible(text);
  const bool is_formula = shown.starts_with('\t') || trim(shown).find_first_of("=+-@") == 0;
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : shown) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

void write_json_troubles(const std::vector<Trouble>& troubles, std::string_view key, Output& out) {
  write_json_list(troubles, out, [&](const Trouble& trouble) {
    out << fmt::format(R"({{"{}": {}, "error": {}}})", key, json_string(trouble.name), json_string(trouble.why));
  });
}

}  // namespace

bool is_triage_output(std::string_view text) {
  // The tables of release 0.1 lack their last column.
  return std::ranges::any_of(
      std::array{text_start, json_start, causes_header, packages_header},
      [text](std::string_view start) { return text.starts_with(start.substr(0, start.find(",unproven"))); });
}

std::string verdicts_sentence(const Triage& triage) {
  std::string counts;
  for (const Verdict verdict : verdicts) {
    if (const std::size_t count = triage.count(verdict); count > 0)
      counts += fmt::format("{} {} {}", counts.empty() ? ":" : ",", count, name_of(verdict));
  }
  return count_of(triage.packages.size(), "package") + counts + ".";
}

std::string best_fix_sentence(const Triage& triage) {
  const auto merit = [](const RankedCause& cause) {
    const bool is_noise = 2 * cause.real < cause.packages.size();
    return std::tuple(is_noise ? cause.clears + cause.may_clear : 0, cause.clears, cause.real == 0);
  };
  const auto best = std::ranges::max_element(triage.causes, {}, merit);
  if (best == triage.causes.end() || std::get<0>(merit(*best)) == 0) return "";
  if (best->clears == 0)
    return fmt::format("Fixing {} alone may clear {}.", best->name, count_of(best->may_clear, "package"));
  return fmt::format("Fixing {} alone would clear {}{}.", best->name, count_of(best->clears, "package"),
                     best->may_clear == 0 ? "" : fmt::format(", and may clear {} more", best->may_clear));
}

void write_triage_text(const Triage& triage, Output& out) {
  out << text_start << verdicts_sentence(triage) << "\n";
  write_cause_table(triage, Standing::real, "REAL CHANGES", out);
  write_cause_table(triage, Standing::unproven, "UNPROVEN", out);
  write_cause_table(triage, Standing::harmless, "NOISE", out);
  if (!triage.causes.empty()) {
    out << "\nA cause clears the packages that have no other. It may clear those that show no other, but were not "
           "fully examined.\n";
  }
  if (const std::string best = best_fix_sentence(triage); !best.empty()) out << best << "\n";
  if (const std::size_t real = triage.count(Verdict::real_change); real > 0) {
    out << "\nPackages with real changes:\n";
    write_some(real, out, [&triage](std::size_t i) {
      return triage.packages[i].name + ": " + causes_of(triage.packages[i].findings, Standing::real);
    });
  }
  write_troubles("Pairs that were not compared", triage.failed, out);
  write_troubles("Files that could not be read", triage.unreadable, out);
}

void write_triage_json(const Triage& triage, Output& out) {
  out << json_start << fmt::format(R"(1, "total": {}, "verdicts": {{)", triage.packages.size());
  for (const Verdict verdict : verdicts)
    out << fmt::format(R"({}"{}": {})", verdict == verdicts[0] ? "" : ", ", name_of(verdict), triage.count(verdict));
  write_json_list(triage.causes, out << R"(}, "causes": )", [&out](const RankedCause& cause) {
    out << fmt::format(
        R"({{"cause": {}, "packages": {}, "real": {}, "unproven": {}, "clears": {}, "may_clear": {}, "fixes": )",
        json_string(cause.name), cause.packages.size(), cause.real, cause.unproven, cause.clears, cause.may_clear);
    write_json_list(cause.fixes, out, [&out](const Fix& fix) {
      out << fmt::format(R"({{"advice": {}, "packages": {}}})", json_string(fix.advice), fix.packages);
    });
    out << "}";
  });
  write_json_list(triage.packages, out << R"(, "packages": )", [&out](const TriagedPackage& package) {
    out << fmt::format(R"({{"name": {}, "source": {}, "report": {}, "verdict": "{}", "fully_examined": {}, "causes": )",
                       json_string(package.name), json_string(package.source), json_string(package.report),
                       name_of(package.findings.verdict), package.findings.examined);
    write_json_list(package.findings.causes, out, [&out](const Findings::Found& found) {
      out << fmt::format(R"({{"cause": {}, "harmless": {}, "standing": "{}"}})", json_string(found.cause),
                         found.standing == Standing::harmless, name_of(found.standing));
    });
    out << "}";
  });
  write_json_troubles(triage.failed, "name", out << R"(, "failed": )");
  write_json_troubles(triage.unreadable, "path", out << R"(, "unreadable": )");
  out << "}\n";
}

void write_causes_csv(const Triage& triage, Output& out) {
  out << causes_header;
  for (const RankedCause& cause : triage.causes) {
    out << fmt::format("{},{},{},{},{},{},{}\r\n", cause.name, cause.packages.size(), cause.real, cause.clears,
                       cause.may_clear, csv_cell(cause.best_fix()), cause.unproven);
  }
}

void write_packages_csv(const Triage& triage, Output& out) {
  // Without a byte order mark, Excel takes names in UTF-8 for its own code page.
  const auto is_ascii = [](const TriagedPackage& package) {
    return std::ranges::all_of(visible(package.name + package.report), is_printable_ascii);
  };
  out << (std::ranges::all_of(triage.packages, is_ascii) ? "" : "\xef\xbb\xbf") << packages_header;
  for (const auto& [name, source, report, findings] : triage.packages) {
    out << fmt::format("{},{},{},{},{},{},,{}\r\n", csv_cell(name), name_of(findings.verdict), findings.examined,
                       causes_of(findings, Standing::real), causes_of(findings, Standing::harmless), csv_cell(report),
                       causes_of(findings, Standing::unproven));
  }
  for (const auto& [name, why] : triage.failed)
    out << fmt::format("{},failed,false,,,,{},\r\n", csv_cell(name), csv_cell(why));
  for (const auto& [path, why] : triage.unreadable)
    out << fmt::format("{},unreadable,false,,,,{},\r\n", csv_cell(path), csv_cell(why));
}

}  // namespace diffcause
