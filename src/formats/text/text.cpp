// Plain text, in whatever encoding libmagic reports. It is compared as UTF-8, and the encoding on its own.

#include "formats/text/text.h"

#include "io/encoding.h"
#include "io/workspace.h"

namespace diffcause {
namespace {

bool recognises(const File& file) {
  // libmagic calls anything shorter than two bytes binary.
  return file.bytes.size() < 2 ? !file.bytes.starts_with({"\0", 1})
                               : file.workspace.libmagic().encoding(file.bytes.view()) != "binary";
}

void describe(const File& file, Description& out) {
  const std::string encoding =
      file.bytes.size() < 2 ? "us-ascii" : file.workspace.libmagic().encoding(file.bytes.view());
  // These need no conversion, or have none; outputs escape any byte that is not UTF-8.
  const bool as_it_is =
      encoding == "us-ascii" || encoding == "utf-8" || encoding == "unknown-8bit" || encoding == "ebcdic";
  const Bytes text = as_it_is ? file.bytes : Bytes(to_utf8(file.bytes, encoding));
  out.claimed.push_back(file.bytes);
  out.views.push_back({.depends_on = {text}, .text = [text] { return std::string(text.view()); }, .notes_order = true});
  out.views.push_back({.title = "encoding", .kind = Kind::encoding, .text = [encoding] { return encoding + "\n"; }});
}

}  // namespace

const Format text_format = {.id = "text", .name = "text files", .recognises = recognises, .describe = describe};

}  // namespace diffcause
