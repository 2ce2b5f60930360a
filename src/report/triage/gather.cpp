#include "report/triage/gather.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "io/text.h"
#include "report/result_names.h"

namespace diffcause {
namespace {

namespace fs = std::filesystem;

/// In the order in which a package's files are read.
enum class Sort { failure, explanation, json, text, page };

struct Named {
  std::string stem;  ///< empty if the name only says what sort of file it is, as `report.txt` does
  Sort sort = Sort::text;
  bool compressed = false;
};

/// Takes the last of the dotted parts off `name` if it is one of `endings`, and returns it.
std::string take_ending(std::string_view& name, std::initializer_list<std::string_view> endings) {
  const std::size_t start = name.rfind('.') + 1;
  std::string ending = lower_case(name.substr(start));
  if (std::ranges::find(endings, ending) == endings.end()) return "";
  name = name.substr(0, start == 0 ? 0 : start - 1);
  return ending;
}

/// One ending of each kind at most, so that `a.txt.report.txt` and `a.json.report.txt` stay two packages.
Named parse_name(std::string_view name) {
  const bool compressed = !take_ending(name, {"gz", "xz", "zst", "bz2"}).empty();
  const std::string format = take_ending(name, {"txt", "text", "log", "json", "html"});
  const std::string role = take_ending(name, {"explain", "explanation", "failed", "report", "diffoscope", "diffcause"});
  const Sort sort = format == "html"           ? Sort::page
                    : role == "failed"         ? Sort::failure
                    : role.starts_with("expl") ? Sort::explanation
                    : format == "json"         ? Sort::json
                                               : Sort::text;
  return {std::string(name), sort, compressed};
}

class Gatherer {
 public:
  explicit Gatherer(std::vector<Trouble>& unreadable) : unreadable_(unreadable) {}

  void add_argument(const fs::path& path) {
    std::error_code error;
    if (path != "-" && fs::is_directory(path, error)) return add_folder(path);
    if (path != "-" && error) return unreadable_.push_back({path, error.message()});
    add_file(path, fs::weakly_canonical(fs::absolute(path).parent_path(), error)).is_asked_for = true;
  }

  std::vector<PackageFiles> finish() {
    // A page alone cannot be read. In a folder it is most likely an index, or the page of an earlier triage.
    std::erase_if(groups_, [this](const auto& entry) {
      const Group& group = entry.second;
      const File& first = group.files.begin()->second;
      if (first.sort == Sort::page && group.is_asked_for)
        unreadable_.push_back({first.path, "an HTML report cannot be read; name the text or JSON report"});
      return first.sort == Sort::page;
    });
    std::map<std::string, std::size_t> uses;
    for (const auto& [key, group] : groups_) ++uses[group.name];
    std::vector<PackageFiles> packages;
    packages.reserve(groups_.size());
    for (const auto& [key, group] : groups_) packages.push_back(package_of(group, uses[group.name] > 1));
    return packages;
  }

 private:
  struct File {
    std::string path;
    Sort sort = Sort::text;
    bool compressed = false;
  };
  struct Group {
    std::string name;
    std::string long_name;                               ///< with its folder
    std::map<std::pair<Sort, std::string>, File> files;  ///< by sort and name
    bool is_asked_for = false;
  };

  static PackageFiles package_of(const Group& group, bool name_repeats) {
    PackageFiles package{name_repeats ? group.long_name : group.name};
    std::pair best(false, Sort::failure);
    for (const auto& [key, file] : group.files) {
      if (file.sort != Sort::page) package.sources.push_back(file.path);
      // A browser shows a report only if it is not compressed.
      if (const std::pair merit(!file.compressed && file.sort > Sort::explanation, file.sort); merit >= best) {
        best = merit;
        package.report = file.path;
      }
    }
    return package;
  }

  Group& add_file(const fs::path& path, const fs::path& real_folder) {
    const Named named = parse_name(path.filename().native());
    Group& group = groups_[{real_folder, named.stem}];
    if (group.files.empty()) {
      const std::string stem = percent_decoded(named.stem);
      group.name = stem.empty() ? real_folder.filename().string() : stem;
      group.long_name = (stem.empty() ? path.parent_path() : path.parent_path() / "").string() + stem;
      if (group.long_name.empty()) group.long_name = group.name;
    }
    group.files.try_emplace({named.sort, path.filename()}, File{path, named.sort, named.compressed});
    return group;
  }

  void add_folder(const fs::path& folder) {
    std::error_code error;
    const fs::path real_folder = fs::canonical(folder, error);
    if (!error && !folders_.insert(real_folder).second) return;
    std::set<fs::path> subfolders;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      if (entry->path().filename().native().starts_with('.')) continue;
      std::error_code unknown;
      if (entry->is_regular_file(unknown)) {
        add_file(entry->path(), real_folder);
      } else if (entry->is_directory(unknown) && !entry->is_symlink(unknown)) {
        subfolders.insert(entry->path());
      } else {
        unreadable_.push_back({entry->path(), unknown ? unknown.message() : "this is not a regular file"});
      }
    }
    if (error) unreadable_.push_back({folder, error.message()});
    for (const fs::path& subfolder : subfolders) add_folder(subfolder);
  }

  std::vector<Trouble>& unreadable_;
  std::set<std::string> folders_;
  std::map<std::pair<std::string, std::string>, Group> groups_;  ///< by real folder and stem
};

}  // namespace

std::vector<PackageFiles> gather_packages(const std::vector<std::string>& paths, std::vector<Trouble>& unreadable) {
  Gatherer gatherer(unreadable);
  for (const std::string& path : paths) gatherer.add_argument(path);
  return gatherer.finish();
}

}  // namespace diffcause
