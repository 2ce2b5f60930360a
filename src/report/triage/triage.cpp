#include "report/triage/triage.h"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <system_error>
#include <tuple>

#include "io/isolated.h"
#include "io/saved_text.h"
#include "io/text.h"
#include "io/workspace.h"
#include "report/triage/findings.h"
#include "report/triage/gather.h"
#include "report/triage/outputs.h"

namespace diffcause {
namespace {

constexpr std::uint64_t largest_file = 2048 * mebibyte;

/// What the files of one package say: a failure, or else an explanation, or else the first report that can be read.
class PackageReader {
 public:
  std::optional<TriagedPackage> package;
  std::optional<Trouble> failure;
  std::vector<Trouble> unreadable;

  void read(const PackageFiles& files, Workspace& workspace) {
    std::vector<std::pair<std::string, Bytes>> reports;
    for (const std::string& path : files.sources) {
      attempt(path, [&] {
        const SavedText saved = read_saved_text(path, largest_file, workspace);
        const std::string_view text = saved.text.view();
        if (trim(text).empty()) throw BadInput(saved.damage.empty() ? "the file is empty" : saved.damage);
        if (is_triage_output(text)) return;
        if (std::optional<std::string> why = recorded_failure(text)) {
          failure = {files.name, *std::move(why)};
        } else if (std::optional<Findings> findings = findings_of_explanation(text)) {
          package = {files.name, path, files.report, *std::move(findings)};
        } else {
          reports.emplace_back(path, saved.text);
        }
      });
      if (package || failure) return;
    }
    for (const auto& report : reports) {
      attempt(report.first,
              [&] { package = {files.name, report.first, files.report, findings_of_report(report.second.view())}; });
      if (package) return;
    }
  }

 private:
  void attempt(const std::string& path, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::system_error& error) {
      unreadable.push_back({path, error.code().message()});
    } catch (const std::exception& error) {
      unreadable.push_back({path, error.what()});
    }
  }
};

std::vector<RankedCause> rank_causes(const std::vector<TriagedPackage>& packages) {
  std::map<std::string_view, RankedCause> by_name;
  std::map<std::string_view, std::map<std::string_view, std::size_t>> fixes;
  for (std::size_t index = 0; index < packages.size(); ++index) {
    const Findings& findings = packages[index].findings;
    for (const Findings::Found& found : findings.causes) {
      RankedCause& cause = by_name[found.cause];
      cause.packages.push_back(index);
      if (found.standing == Standing::real) ++cause.real;
      if (found.standing == Standing::unproven) ++cause.unproven;
      if (findings.causes.size() == 1) ++(findings.examined ? cause.clears : cause.may_clear);
      if (!found.advice.empty()) ++fixes[found.cause][found.advice];
    }
  }
  std::vector<RankedCause> causes;
  for (auto& [name, cause] : by_name) {
    cause.name = name;
    std::ranges::stable_sort(cause.packages, {}, [&packages](std::size_t index) {
      const Findings& findings = packages[index].findings;
      return findings.causes.size() > 1 ? 2 : findings.examined ? 0 : 1;
    });
    for (const auto& [advice, count] : fixes[name]) cause.fixes.push_back({std::string(advice), count});
    std::ranges::stable_sort(cause.fixes, std::greater(), &Fix::packages);
    causes.push_back(std::move(cause));
  }
  std::ranges::stable_sort(causes, std::greater(), [](const RankedCause& cause) {
    return std::tuple(cause.standing(), cause.clears + cause.may_clear, cause.clears, cause.packages.size());
  });
  return causes;
}

}  // namespace

std::string RankedCause::share(std::string_view separator) const {
  const std::size_t count = real > 0 ? real : unproven;
  return count == 0 || count == packages.size() ? "" : fmt::format("{}{} in {}", separator, name_of(standing()), count);
}

std::size_t Triage::count(Verdict verdict) const {
  return std::ranges::count(packages, verdict, [](const TriagedPackage& package) { return package.findings.verdict; });
}

Triage triage(const std::vector<std::string>& paths) {
  Triage result;
  const std::vector<PackageFiles> files = gather_packages(paths, result.unreadable);
  std::vector<PackageReader> readers(files.size());
  Workspace workspace;
  for_each_job(files.size(), [&](std::size_t index) { readers[index].read(files[index], workspace); });

  for (PackageReader& reader : readers) {
    if (reader.package) result.packages.push_back(*std::move(reader.package));
    if (reader.failure) result.failed.push_back(*std::move(reader.failure));
    std::ranges::move(reader.unreadable, std::back_inserter(result.unreadable));
  }
  std::ranges::stable_sort(result.packages, [](const TriagedPackage& a, const TriagedPackage& b) {
    return std::tie(b.findings.verdict, a.name) < std::tie(a.findings.verdict, b.name);
  });
  std::ranges::stable_sort(result.failed, {}, &Trouble::name);
  std::ranges::stable_sort(result.unreadable, {}, &Trouble::name);
  result.causes = rank_causes(result.packages);
  return result;
}

}  // namespace diffcause
