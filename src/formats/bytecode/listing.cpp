#include "formats/bytecode/listing.h"

#include <algorithm>

#include "io/errors.h"
#include "io/text.h"

namespace diffcause::bytecode {
namespace {

/// Seconds or milliseconds since 1970, or a date and perhaps a time without separators.
bool could_be_time(std::string_view number) {
  const std::string_view whole = number.substr(0, number.find('.'));
  if (whole.size() == 8 || whole.size() == 12 || whole.size() == 14) return whole.starts_with("20");
  return (whole.size() == 10 || whole.size() == 13) && (whole.front() == '1' || whole.front() == '2');
}

}  // namespace

std::string Listing::add_number(std::string value, Flow::Node node) {
  if (!could_be_time(value)) return value;
  add_string(value, node);
  return "<number>";
}

std::string_view Listing::add_string(std::string_view value, Flow::Node node) {
  nodes.emplace_back(strings.size(), node);
  strings.append(escape_bytes(value)).push_back('\n');
  return "<string>";
}

void Listing::describe(Description& out) && {
  out.views.push_back(text_view("bytecode", Kind::code, std::move(code)));
  out.views.push_back(text_view("strings", Kind::text, std::move(strings)));
  out.views.back().read = [flow = flow, nodes = std::move(nodes)](std::string_view, std::span<const Range> lines) {
    std::vector<Reading> readings;
    for (const Range& line : lines) {
      const auto found = std::ranges::lower_bound(nodes, std::pair(line.begin, Flow::nowhere));
      readings.push_back(flow->reading(found == nodes.end() ? Flow::nowhere : found->second));
    }
    return readings;
  };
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
