#include "io/machine.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "io/text.h"

namespace diffcause {
namespace {

namespace fs = std::filesystem;
using Number = std::optional<std::uint64_t>;

/// A group without a limit has `max` or `-1` in place of the number.
Number number_in(const fs::path& file, std::size_t words_before = 0) {
  std::ifstream words(file);
  std::string word;
  for (std::size_t i = 0; i <= words_before; ++i) words >> word;
  return parse_unsigned(word);
}

Number memory_of(const fs::path& group, bool is_version_2) {
  return number_in(group / (is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
}

Number processors_of(const fs::path& group, bool is_version_2) {
  const Number quota = number_in(group / (is_version_2 ? "cpu.max" : "cpu.cfs_quota_us"));
  if (!quota) return std::nullopt;
  const Number period = is_version_2 ? number_in(group / "cpu.max", 1) : number_in(group / "cpu.cfs_period_us");
  return period > 0U ? Number((*quota + *period - 1) / *period) : std::nullopt;
}

Number lowest_limit(const fs::path& root, std::string_view controller, Number (*limit_of)(const fs::path&, bool)) {
  Number lowest;
  std::ifstream memberships(root / "proc/self/cgroup");
  // Each line is `number:controllers:path`. Version 2 has one hierarchy, and names no controllers.
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string_view> parts = split(line, ':');
    if (parts.size() < 3 || !(parts[1].empty() || split(parts[1], ',').front() == controller)) continue;
    const auto add = [&](const fs::path& group) {
      const Number limit = limit_of(group, parts[1].empty());
      if (limit && (!lowest || *limit < *lowest)) lowest = limit;
    };
    fs::path folder = root / "sys/fs/cgroup" / parts[1];
    add(folder);
    for (const fs::path& step : fs::path(line.substr(line.find(":/") + 1)).relative_path()) add(folder /= step);
  }
  return lowest;
}

}  // namespace

Number group_memory(const fs::path& root) { return lowest_limit(root, "memory", memory_of); }

Number group_processors(const fs::path& root) { return lowest_limit(root, "cpu", processors_of); }

std::uint64_t usable_memory() {
  const auto physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(getpagesize());
  return std::min(physical, group_memory().value_or(physical));
}

}  // namespace diffcause
