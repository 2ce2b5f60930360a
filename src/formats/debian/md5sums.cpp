// A package's md5sums has a line `DIGEST  PATH` for each file. It changes whenever a file does, so the report only
// says that it differs. It is never used to skip a file, and a digest that matches no file is shown after all.

#include <algorithm>

#include "formats/debian/formats.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t digest_size = 32;
constexpr std::size_t path_start = digest_size + 2;

bool is_well_formed(std::string_view line) {
  return line.size() > path_start && line.ends_with('\n') && line.substr(digest_size, 2) == "  " &&
         std::ranges::all_of(line.substr(0, digest_size), is_hex_digit);
}

bool recognises(const File& file) {
  const auto is_control = [](const Ancestor& ancestor) { return ancestor.name.starts_with("control.tar"); };
  return base_name(file.name) == "md5sums" && std::ranges::any_of(file.ancestors, is_control) &&
         std::ranges::all_of(split_lines(file.bytes.view()), is_well_formed);
}

void describe(const File& file, Description& out) {
  const auto digests = [bytes = file.bytes] {
    Fields fields;
    for (const std::string_view line : split_lines(bytes.view())) {
      fields.push_back({Kind::digest, std::string(trim_end(line.substr(path_start), "\n")),
                        std::string(line.substr(0, digest_size))});
    }
    return fields;
  };
  const auto paths = [bytes = file.bytes] {
    std::string text;
    for (const std::string_view line : split_lines(bytes.view())) text += line.substr(path_start);
    return text;
  };
  out.claimed.push_back(file.bytes);
  out.views.push_back({.title = file.name, .fields = digests, .summary = "Files differ"});
  out.views.push_back({.title = "line order", .kind = Kind::path_list, .text = paths});
}

}  // namespace

const Format md5sums_format = {
    .id = "md5sums", .name = "Debian md5sums files", .recognises = recognises, .describe = describe};

}  // namespace diffcause
