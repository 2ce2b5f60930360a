// A Debian package is an ar archive of `debian-binary`, `control.tar` and `data.tar`, the last two usually compressed.

#include "formats/archive/formats.h"
#include "formats/debian/formats.h"

namespace diffcause {
namespace {

void describe(const File& file, Description& out) {
  ar_format.describe(file, out);
  for (Member& member : out.members) {
    for (const std::string_view part : {"control.tar", "data.tar"}) {
      for (const std::string_view suffix : {"", ".gz", ".xz", ".zst", ".bz2", ".lzma"}) {
        if (member.name == std::string(part).append(suffix)) member.key = part;
      }
    }
    if (member.key == "data.tar") member.digests.of_members = {DigestAlgorithm::md5};
  }
}

}  // namespace

const Format deb_format = {
    .id = "deb",
    .name = "Debian binary packages",
    .shape = Format::Shape::archive,
    .recognises = [](const File& file) { return file.bytes.starts_with("!<arch>\ndebian-binary"); },
    .describe = describe,
};

}  // namespace diffcause
