// Plain text, in whatever encoding libmagic reports. It is compared as UTF-8, and the encoding on its own.
// So are the line ends, in the kinds of file that read the same with either.

#include "formats/text/text.h"

#include "formats/language/language.h"
#include "formats/text/line_ends.h"
#include "formats/text/line_order.h"
#include "io/encoding.h"
#include "io/workspace.h"

namespace diffcause {
namespace {

const std::string& encoding_of(const File& file) {
  if (!file.encoding.empty()) return file.encoding;
  // libmagic calls anything shorter than two bytes binary.
  const bool is_tiny_text = file.bytes.size() < 2 && !file.bytes.starts_with({"\0", 1});
  return file.encoding = is_tiny_text ? "us-ascii" : file.workspace.libmagic().encoding(file.bytes.view());
}

bool recognises(const File& file) { return encoding_of(file) != "binary"; }

void describe(const File& file, Description& out) {
  const std::string& encoding = encoding_of(file);
  // These need no conversion, or have none; outputs escape any byte that is not UTF-8.
  const bool as_it_is =
      encoding == "us-ascii" || encoding == "utf-8" || encoding == "unknown-8bit" || encoding == "ebcdic";
  const Bytes decoded = as_it_is ? file.bytes : Bytes(to_utf8(file.bytes, encoding));
  out.claimed.push_back(file.bytes);
  const std::string path = inner_path(file);
  const bool sets_ends_aside = decoded.view().find('\r') != std::string_view::npos && encoding != "ebcdic" &&
                               reads_both_line_ends(path, decoded.view());
  const Bytes text = sets_ends_aside ? Bytes(with_line_feeds(decoded.view())) : decoded;
  const Language& language = language_of(path, text.view());
  out.views.push_back({.depends_on = {text},
                       .text = [text] { return std::string(text.view()); },
                       .read = read_as(language),
                       .has_free_order = [path, text] { return has_free_line_order(path, text.view()); },
                       .notes_order = true});
  if (sets_ends_aside)
    out.views.push_back(
        {.title = "line endings", .fields = [decoded] { return Fields{line_ends_field(decoded.view())}; }});
  // ASCII turns into UTF-8 by gaining a character, which is judged where it stands.
  const Field meaning{is_inert(language.rest) ? Kind::encoding : Kind::content, "encoding",
                      encoding == "us-ascii" ? "utf-8" : encoding, true};
  out.views.push_back({.title = "encoding",
                       .kind = Kind::echo,
                       .text = [encoding] { return encoding + "\n"; },
                       .fields = [meaning] { return Fields{meaning}; }});
}

}  // namespace

const Format text_format = {.id = "text", .name = "text files", .recognises = recognises, .describe = describe};

}  // namespace diffcause
