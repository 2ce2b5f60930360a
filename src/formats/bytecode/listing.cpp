#include "formats/bytecode/listing.h"

#include "io/errors.h"
#include "io/text.h"

namespace diffcause::bytecode {

std::string_view Listing::add_string(std::string_view value) {
  strings.append(escape_bytes(value)).push_back('\n');
  return "<string>";
}

void Listing::describe(Description& out) && {
  out.views.push_back(text_view("bytecode", Kind::code, std::move(code)));
  out.views.push_back(text_view("strings", Kind::text, std::move(strings)));
  std::string values;
  for (const Field& field : fields) values.append(field.name).append(1, '\0').append(field.value).append(1, '\0');
  out.views.push_back({.title = "properties",
                       .depends_on = {Bytes(std::move(values))},
                       .fields = [all = std::move(fields)] { return all; }});
}

View text_view(std::string title, Kind kind, std::string text) {
  const Bytes lines(std::move(text));
  return {.title = std::move(title), .kind = kind, .depends_on = {lines}, .text = [lines] {
            return std::string(lines.view());
          }};
}

std::string as_word(std::string_view name) {
  if (name.empty()) return "\\empty";
  std::string escaped = escape_bytes(name);
  if (escaped.find(' ') == std::string::npos) return escaped;
  std::string word;
  for (const char c : escaped) word += c == ' ' ? std::string("\\x20") : std::string(1, c);
  return word;
}

void Labels::number() {
  std::size_t count = 0;
  for (auto& [address, number] : numbers_) number = ++count;
}

std::string Labels::name(std::int64_t address) const {
  const auto found = numbers_.find(address);
  return "L" + std::to_string(found == numbers_.end() ? 0 : found->second);
}

std::string Labels::define(std::int64_t address) {
  if (!numbers_.contains(address)) return {};
  ++defined_;
  return name(address) + ":\n";
}

void Labels::expect_all_defined() const {
  if (defined_ != numbers_.size()) throw BadInput("a jump or handler does not lead to an instruction");
}

}  // namespace diffcause::bytecode
