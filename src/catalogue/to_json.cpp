// The build runs this on the files of data/. JSON is several times quicker to read than TOML, and the program reads the
// catalogue on every run. The examples are left out, since only tests use them.
//
// usage: catalogue_to_json OUTPUT INPUT...

#include <toml++/toml.h>

#include <fstream>
#include <iostream>
#include <span>
#include <sstream>

int main(int count, char** words) try {
  const std::span arguments(words, count);
  std::stringstream text;
  for (const char* input : arguments.subspan(2)) text << std::ifstream(input).rdbuf();
  toml::table document = toml::parse(text);
  document["diagnosis"].ref<toml::array>().for_each([](toml::table& diagnosis) { diagnosis.erase("example"); });
  std::ofstream output(arguments[1]);
  return output << toml::json_formatter(document, toml::format_flags::none) << std::flush ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "The catalogue cannot be read: " << error.what() << "\n";
  return 1;
}
