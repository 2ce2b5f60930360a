#include "io/json_leaves.h"

#include <nlohmann/json.hpp>

namespace diffcause {
namespace {

constexpr std::size_t longest_path = 2048;

class LeafCollector : public nlohmann::json::json_sax_t {
 public:
  std::vector<JsonLeaf> leaves;

  bool null() override { return add("null"); }
  bool boolean(bool value) override { return add(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(text); }
  bool string(string_t& value) override { return add(value, true); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(false); }
  bool start_array(std::size_t /*size*/) override { return open(true); }
  bool end_object() override { return close("{}"); }
  bool end_array() override { return close("[]"); }
  bool key(string_t& name) override {
    key_.clear();
    for (const char c : name) key_ += c == '~' ? "~0" : c == '/' ? "~1" : std::string(1, c);
    return true;
  }
  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  struct Container {
    std::string path;
    bool is_array = false;
    std::size_t count = 0;
  };

  std::string next_path() {
    if (open_.empty()) return "";
    Container& parent = open_.back();
    const std::size_t index = parent.count++;
    return parent.path + "/" + (parent.is_array ? std::to_string(index) : key_);
  }
  bool add(std::string value, bool is_string = false) {
    leaves.push_back({next_path(), std::move(value), is_string});
    return leaves.back().path.size() <= longest_path;
  }
  bool open(bool is_array) {
    open_.push_back({next_path(), is_array});
    return open_.back().path.size() <= longest_path;
  }
  bool close(const char* if_empty) {
    if (open_.back().count == 0) leaves.push_back({open_.back().path, if_empty});
    open_.pop_back();
    return true;
  }

  std::vector<Container> open_;
  std::string key_;
};

}  // namespace

std::optional<std::vector<JsonLeaf>> json_leaves(std::string_view text) {
  LeafCollector collector;
  // The parser would take a NUL for the end, and overlook what follows.
  if (text.find('\0') != std::string_view::npos || !nlohmann::json::sax_parse(text, &collector)) return std::nullopt;
  return std::move(collector.leaves);
}

std::string json_key(std::string_view step) {
  std::string key;
  for (std::size_t i = 0; i < step.size(); ++i) {
    const bool escaped = step[i] == '~' && i + 1 < step.size();
    key += !escaped ? step[i] : step[++i] == '0' ? '~' : '/';
  }
  return key;
}

}  // namespace diffcause
