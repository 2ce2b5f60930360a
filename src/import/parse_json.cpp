// diffoscope's JSON, read as a stream of events so that a report that is cut short gives what it has.

#include <nlohmann/json.hpp>

#include "import/load.h"
#include "io/errors.h"

namespace diffcause {
namespace {

class TreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  Difference root;
  std::uint64_t version = 0;
  std::string problem;

  bool start_object(std::size_t /*size*/) override {
    const bool is_child =
        !levels_.empty() && levels_.back().is_list && levels_.back().node != nullptr && levels_.back().key == "details";
    return enter({levels_.empty() ? &root : is_child ? &levels_.back().node->children.emplace_back() : nullptr});
  }
  bool start_array(std::size_t /*size*/) override {
    const bool is_value = !levels_.empty() && !levels_.back().is_list;
    return enter({is_value ? levels_.back().node : nullptr, is_value ? levels_.back().key : "", true});
  }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(std::string& name) override {
    levels_.back().key = std::move(name);
    return true;
  }
  bool string(std::string& value) override {
    if (Difference* node = node_with("source1")) node->left_title = value;
    if (Difference* node = node_with("source2")) node->right_title = value;
    if (Difference* node = node_with("comments")) node->comments.push_back(value);
    if (Difference* node = node_with("unified_diff"))
      node->diff = value.empty() || value.ends_with('\n') ? value : value + "\n";
    return true;
  }
  bool boolean(bool value) override {
    if (Difference* node = node_with("has_internal_linenos"); node != nullptr && value)
      node->rows = Difference::Rows::xxd;
    return true;
  }
  bool number_unsigned(std::uint64_t value) override {
    if (node_with("diffoscope-json-version") == &root) version = value;
    return true;
  }
  bool number_integer(std::int64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool null() override { return true; }
  bool binary(nlohmann::json::binary_t& /*value*/) override { return true; }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    problem = "The report is cut short or damaged at byte " + std::to_string(position) + ".";
    return false;
  }

 private:
  /// An object or a list. One that is no part of the tree has no node.
  struct Level {
    Difference* node = nullptr;
    std::string key;
    bool is_list = false;
  };

  bool enter(Level level) {
    if (levels_.size() > 2 * deepest_report) throw BadInput("the report is nested too deeply");
    levels_.push_back(std::move(level));
    return true;
  }
  bool leave() {
    levels_.pop_back();
    return true;
  }
  Difference* node_with(std::string_view name) {
    return !levels_.empty() && levels_.back().key == name ? levels_.back().node : nullptr;
  }

  std::vector<Level> levels_;
};

}  // namespace

Difference parse_json_report(std::string_view text) {
  TreeBuilder builder;
  nlohmann::json::sax_parse(text, &builder);
  if (builder.version != 1) throw BadInput("this JSON is no report: it lacks \"diffoscope-json-version\": 1");
  if (!builder.problem.empty()) builder.root.note_gap(Gap::Reason::damage, builder.problem);
  return std::move(builder.root);
}

}  // namespace diffcause
