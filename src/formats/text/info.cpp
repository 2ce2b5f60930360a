// A GNU Info manual is text with control characters between its nodes, which makes it binary to libmagic. Tables at its
// end give the place of each node in bytes, so they change whenever anything before them changes its length.

#include <algorithm>

#include "formats/text/text.h"
#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

bool recognises(const File& file) {
  static const Regex first_line(R"(\AThis is \S+, produced by (makeinfo|texi2any) )");
  return file.bytes.starts_with("This is ") && first_line.found_in(file.bytes.view().substr(0, 256));
}

void describe(const File& file, Description& out) {
  static const Regex place(R"((?m)^(?:(?:Node|Ref): [^\x7f\n]*\x7f|\S+\.info-\d+: )\K\d+$)");
  const std::string_view text = file.bytes.view();
  const std::size_t tables = std::min({text.find("\x1f\nIndirect:\n"), text.find("\x1f\nTag Table:\n"), text.size()});
  const Bytes nodes = file.bytes.slice(0, tables);
  const Bytes rest = file.bytes.from(tables);
  out.views.push_back({.covers = {nodes},
                       .text = [nodes] { return std::string(nodes.view()); },
                       .use = Use::prose,
                       .notes_order = true});
  out.views.push_back({.title = "tables",
                       .covers = {rest},
                       .text = [rest] { return replace_matches(place, rest.view(), ""); },
                       .raw_kind = Kind::offset});
  out.views.push_back({.title = "places of nodes", .kind = Kind::offset, .depends_on = {rest}, .text = [rest] {
                         std::string places;
                         for (const std::string_view number : all_matches(place, rest.view()))
                           places.append(number) += '\n';
                         return places;
                       }});
}

}  // namespace

const Format info_format = {.id = "info", .name = "GNU Info manuals", .recognises = recognises, .describe = describe};

}  // namespace diffcause
