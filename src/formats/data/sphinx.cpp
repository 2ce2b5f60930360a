// Sphinx inventories (objects.inv): four lines of comments, then a zlib stream with a line for each object.

#include "formats/data/common.h"
#include "formats/data/formats.h"
#include "io/errors.h"

namespace diffcause {
namespace {

bool recognises(const File& file) {
  // Without its comments, only the name tells it from any other zlib stream.
  return file.bytes.starts_with("# Sphinx inventory version 2\n") ||
         (file.name.ends_with(".inv") && file.bytes.starts_with("\x78\xDA"));
}

void describe(const File& file, Description& out) {
  std::size_t end = 0;
  while (file.bytes.has_at(end, "#")) {
    end = file.bytes.view().find('\n', end);
    if (end++ == std::string_view::npos) throw BadInput("a comment does not end", file.bytes.size());
  }
  const Bytes header = file.bytes.slice(0, end);
  const Bytes body = file.bytes.from(end);
  out.views.push_back({.title = "header",
                       .covers = {header},
                       .text = [header] { return std::string(header.view()); },
                       .use = Use::comment});
  const auto text = [body, &workspace = file.workspace] {
    try {
      return std::string(inflate_exactly(body, workspace, 256 * mebibyte).view());
    } catch (const BadInput& error) {
      return std::string("not decoded, as ") + error.what() + ": " + fingerprint(body) + "\n";
    }
  };
  out.members.push_back(decoded_part("Sphinx inventory", body,
                                     {.text = text, .read = read_fingerprints(Use::data), .notes_order = true},
                                     Kind::compression));
}

}  // namespace

const Format sphinx_format = {
    .id = "sphinx", .name = "Sphinx inventory files", .recognises = recognises, .describe = describe};

}  // namespace diffcause
