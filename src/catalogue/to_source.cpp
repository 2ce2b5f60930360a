// The build runs this on the files of data/, to write the tables that document.h declares. The examples are left out,
// since only tests use them.
//
// usage: catalogue_to_source OUTPUT INPUT...

#include <fmt/format.h>
#include <toml++/toml.h>

#include <fstream>
#include <iostream>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct Keyed {
  std::string_view key;
  const toml::node* node;
};

std::string text_of(const toml::node& node) {
  if (node.is_boolean()) return node.ref<bool>() ? "true" : "false";
  return node.is_integer() ? std::to_string(node.ref<std::int64_t>()) : node.value_or(std::string());
}

void add_items(const toml::node& node, std::vector<Keyed>& all) {
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, item] : *table) {
      if (key != "example") all.push_back({key.str(), &item});
    }
  } else if (const toml::array* array = node.as_array()) {
    for (const toml::node& item : *array) all.push_back({"", &item});
  }
}

std::string source_of(const toml::table& root) {
  std::string text;
  std::string rows;
  // The list grows on the way, so that the items of each node stand together.
  std::vector<Keyed> all{{"", &root}};
  for (std::size_t next = 0; next < all.size();) {
    const auto [key, node] = all[next++];
    const std::size_t key_begin = text.size();
    const std::size_t first_item = all.size();
    text.append(key).append(text_of(*node));
    add_items(*node, all);
    rows += fmt::format("{{{}, {}, {}, {}, {}}},\n", key_begin, key_begin + key.size(), text.size(), first_item,
                        all.size() - first_item);
  }
  std::string literal;
  for (const unsigned char byte : text) literal += fmt::format("\\{:o}", byte);
  return fmt::format(R"(#include "catalogue/document.h"
namespace diffcause::document {{
constexpr Node nodes[] = {{
{}}};
std::span<const Node> all_nodes() {{ return nodes; }}
std::string_view all_text() {{ return {{"{}", {}}}; }}
}}
)",
                     rows, literal, text.size());
}

}  // namespace

int main(int count, char** words) try {
  const std::span arguments(words, count);
  std::stringstream text;
  for (const char* input : arguments.subspan(2)) text << std::ifstream(input).rdbuf();
  std::ofstream output(arguments[1]);
  return output << source_of(toml::parse(text)) << std::flush ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "The catalogue cannot be read: " << error.what() << "\n";
  return 1;
}
