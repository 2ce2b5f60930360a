#include "report/stored/load.h"

#include <fmt/core.h>

#include "io/decompress.h"
#include "io/encoding.h"
#include "io/file.h"
#include "io/text.h"
#include "io/workspace.h"

namespace diffcause {
namespace {

constexpr std::uint64_t largest_report = 2048 * mebibyte;

Bytes decompressed(const Bytes& bytes, Workspace& workspace) {
  for (const Codec codec : {Codec::gzip, Codec::xz, Codec::zstd, Codec::bzip2}) {
    if (starts_frame(codec, bytes)) return StreamReader(decompress(codec, bytes), workspace).take(largest_report + 1);
  }
  return bytes;
}

}  // namespace

Difference load_report(const std::string& path) {
  Workspace workspace;
  try {
    Bytes bytes = decompressed(
        StreamReader(open_file(path == "-" ? "/dev/stdin" : path), workspace).take(largest_report + 1), workspace);
    if (bytes.size() > largest_report) throw BadInput("a report may have at most 2 GiB");
    // Windows PowerShell saves what a program prints as UTF-16.
    if (const std::string encoding = workspace.libmagic().encoding(bytes.view().substr(0, kibibyte));
        encoding.starts_with("utf-16")) {
      bytes = Bytes(to_utf8(bytes, encoding));
    }
    const std::string_view text = bytes.view().substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
    Difference root = trim(text).starts_with('{') ? parse_json_report(text) : parse_text_report(text);
    infer_facts(root);
    return root;
  } catch (const BadInput& error) {
    throw std::runtime_error(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace diffcause
