#include "catalogue/catalogue.h"

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <tuple>
#include <unordered_map>

#include "catalogue/document.h"
#include "io/text.h"

namespace diffcause {
namespace {

/// A value of the document, which may be absent.
class View {
 public:
  explicit View(const document::Node* node = nullptr) : node_(node) {}

  explicit operator bool() const { return node_ != nullptr; }
  [[nodiscard]] std::string_view key() const { return part(&document::Node::key_begin, &document::Node::text_begin); }
  /// Empty for a table or an array.
  [[nodiscard]] std::string_view text() const { return part(&document::Node::text_begin, &document::Node::text_end); }
  [[nodiscard]] std::span<const document::Node> nodes() const {
    return node_ != nullptr ? document::all_nodes().subspan(node_->first_item, node_->item_count)
                            : std::span<const document::Node>();
  }
  View operator[](std::string_view name) const {
    for (const document::Node& item : nodes()) {
      if (View(&item).key() == name) return View(&item);
    }
    return View();
  }

 private:
  using Offset = std::uint32_t document::Node::*;

  [[nodiscard]] std::string_view part(Offset begin, Offset end) const {
    return node_ != nullptr ? document::all_text().substr(node_->*begin, node_->*end - node_->*begin) : "";
  }

  const document::Node* node_;
};

constexpr std::size_t usual_reach = 96;

std::string text(View view) { return std::string(view.text()); }

bool is_true(View view) { return view.text() == "true"; }

auto items(View view) {
  return std::views::transform(view.nodes(), [](const document::Node& item) { return View(&item); });
}

/// A pattern, or a list of them, on one line and with its parts still named.
std::string as_written(View view) {
  std::string line = text(view);
  for (const View item : items(view)) line += (line.empty() ? "" : " or ") + text(item);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::vector<std::string> word_list(View view) {
  std::vector<std::string> words;
  std::string line = text(view);
  std::ranges::replace(line, '\n', ' ');
  for (const std::string_view word : split(line, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

/// The value whose name is given. An absent name is the first.
template <typename Enum>
Enum chosen(std::string_view name, std::span<const std::string_view> names) {
  const auto found = name.empty() ? names.begin() : std::ranges::find(names, name);
  if (found == names.end()) throw std::invalid_argument("the catalogue has the unknown name " + std::string(name));
  return static_cast<Enum>(found - names.begin());
}

class Loader {
 public:
  Catalogue load() {
    Catalogue all{.words = vocabulary()};
    for (const View entry : items(document_["shape"])) all.shapes.push_back(shape(entry));
    for (const View entry : items(document_["diagnosis"])) {
      Diagnosis found = diagnosis(entry);
      all.diagnoses[found.cause].push_back(std::move(found));
    }
    for (auto& [cause, family] : all.diagnoses) {
      std::ranges::sort(family, std::greater(), [](const Diagnosis& entry) {
        return std::tuple(entry.shows, entry.conditions.size(), std::string_view(entry.id));
      });
    }
    for (const View entry : items(document_["lead"])) {
      for (const std::string& cause : word_list(entry["causes"]))
        all.leads[chosen<Cause>(cause, cause_names)].push_back(lead(entry));
    }
    for (const View entry : items(document_["rewrite"])) all.rewrites.push_back(rewrite(entry));
    return all;
  }

 private:
  /// TOML lets only one file fill a table, so another file keeps its parts in one such as `rewrite-parts`.
  const std::string& part(const std::string& name) {
    if (const auto known = parts_.find(name); known != parts_.end()) return known->second;
    for (const View table : items(document_)) {
      if (const View found = table.key().ends_with("parts") ? table[name] : View())
        return parts_[name] = "(?:" + expanded(found) + ")";
    }
    throw std::invalid_argument("the catalogue lacks the part " + name);
  }

  /// A list stands for any of its items, and `<<name>>` for that part.
  std::string expanded(View view) {
    std::string source = text(view);
    for (const View item : items(view)) source += (source.empty() ? "(?:" : "|(?:") + expanded(item) + ")";
    for (std::size_t at = source.find("<<"); at != std::string::npos; at = source.find("<<", at)) {
      const std::string name = source.substr(at + 2, source.find(">>", at) - at - 2);
      source.replace(at, name.size() + 4, part(name));
    }
    return source;
  }

  /// Equal patterns are compiled once.
  Pattern pattern(const std::string& source) { return patterns_.try_emplace(source, source).first->second; }

  std::optional<Pattern> optional_pattern(View view) {
    return view ? std::optional(pattern(expanded(view))) : std::nullopt;
  }

  Shape shape(View entry) {
    constexpr auto checks = std::to_array<std::string_view>(
        {"none", "one-moment", "replaced-folder", "drawn", "unrelated", "one-number", "same-items"});
    constexpr auto needs = std::to_array<std::string_view>({"nothing", "inert", "name"});
    return {.id = text(entry["id"]),
            .cause = chosen<Cause>(text(entry["cause"]), cause_names),
            .subject = chosen<Cause>(entry[entry["subject"] ? "subject" : "cause"].text(), cause_names),
            .pattern = pattern(expanded(entry["pattern"])),
            .unless = optional_pattern(entry["unless"]),
            .check = chosen<Shape::Check>(text(entry["check"]), checks),
            .needs = chosen<Shape::Needs>(text(entry["needs"]), needs),
            .matters = is_true(entry["matters"]),
            .reach = parse_unsigned(entry["reach"].text()).value_or(usual_reach)};
  }

  Diagnosis diagnosis(View entry) {
    struct Field {
      std::string_view name;
      std::string_view Situation::* member;
      bool lists_names;
    };
    // The cheap conditions come first.
    constexpr auto fields = std::to_array<Field>({{"shape", &Situation::shape, true},
                                                  {"use", &Situation::use, true},
                                                  {"format", &Situation::format, true},
                                                  {"within", &Situation::within, true},
                                                  {"relation", &Situation::relation, true},
                                                  {"file", &Situation::file, false},
                                                  {"maker", &Situation::maker, false},
                                                  {"member", &Situation::member, false},
                                                  {"view", &Situation::view, false},
                                                  {"key", &Situation::key, false},
                                                  {"value", &Situation::value, false},
                                                  {"before", &Situation::before, false},
                                                  {"after", &Situation::after, false}});
    constexpr auto shows = std::to_array<std::string_view>({"nothing", "origin", "idiom"});
    Diagnosis result{.id = text(entry["id"]),
                     .cause = chosen<Cause>(text(entry["cause"]), cause_names),
                     .generator = text(entry["generator"]),
                     .what = text(entry["what"]),
                     .fix = text(entry["fix"]),
                     .is_tried = is_true(entry["tried"]),
                     .shows = chosen<Diagnosis::Shows>(text(entry["shows"]), shows)};
    for (const Field& field : fields) {
      const View condition = entry["when"][field.name];
      if (!condition) continue;
      const std::string source = expanded(condition);
      result.conditions.push_back({field.member,
                                   pattern(field.lists_names ? "(?:^| )(?:" + source + ")(?: |$)" : source),
                                   std::string(field.name) + ": " + as_written(condition)});
    }
    if (entry["when"].nodes().size() != result.conditions.size())
      throw std::invalid_argument("the diagnosis " + result.id + " has an unknown condition");
    for (const View source : items(entry["source"])) result.leads.push_back(lead(source));
    return result;
  }

  Diagnosis::Lead lead(View entry) {
    constexpr auto roles = std::to_array<std::string_view>({"generator", "value", "addition"});
    return {.file = pattern(expanded(entry["file"])),
            .line = pattern("(?m)" + expanded(entry["line"])),
            .why = text(entry["why"]),
            .role = chosen<Diagnosis::Lead::Role>(text(entry["role"]), roles),
            .output = optional_pattern(entry["output"]),
            .value = optional_pattern(entry["value"])};
  }

  Rewrite rewrite(View entry) {
    return {.fixes = pattern("^(?:" + expanded(entry["fixes"]) + ")$"),
            .file = pattern(expanded(entry["file"])),
            .find = pattern(expanded(entry["find"])),
            .with = text(entry["with"])};
  }

  Vocabulary vocabulary() {
    Vocabulary words;
    const auto learn = [&words](View view) {
      const std::vector<std::string> list = word_list(view);
      words.all.insert(list.begin(), list.end());
      return Words(list.begin(), list.end());
    };
    const View table = document_["words"];
    words.done = learn(table["done"]);
    words.build = learn(table["build"]);
    words.fillers = learn(table["fillers"]);
    words.qualifiers = learn(table["qualifiers"]);
    for (const View compound : items(table["compounds"])) words.compounds.emplace(compound.key(), word_list(compound));
    for (const View entry : items(document_["subject"])) {
      Subject subject{learn(entry["nouns"]), learn(entry["prepositions"]), learn(entry["hints"]),
                      is_true(entry["selects"])};
      for (const View banner : items(entry["banners"]))
        subject.banners.push_back({pattern(expanded(banner["before"])), optional_pattern(banner["after"])});
      words.subjects.emplace(chosen<Cause>(text(entry["cause"]), cause_names), std::move(subject));
    }
    // The French for Tuesday, `mar.`, is not March.
    for (const View month : items(document_["parts"]["months"])) {
      words.months.emplace_back(R"((?i)(?<![a-z\x80-\xff])(?!^mar\.? +(?:\d+ )?[a-z])(?:)" + text(month) +
                                R"()(?![a-z\x80-\xff]))");
    }
    for (const View language : items(table["languages"])) words.languages.emplace_back(expanded(language));
    return words;
  }

  const View document_{&document::all_nodes().front()};
  std::map<std::string, std::string> parts_;  ///< expanded
  std::unordered_map<std::string, Pattern> patterns_;
};

}  // namespace

const Catalogue& catalogue() {
  static const Catalogue loaded = Loader().load();
  return loaded;
}

}  // namespace diffcause
