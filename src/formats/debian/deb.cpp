// A Debian package is an ar archive of `debian-binary`, `control.tar` and `data.tar`, the last two usually compressed.
// deb(5) has the rules that dpkg holds it to.

#include <numeric>

#include "formats/archive/formats.h"
#include "formats/debian/formats.h"
#include "formats/entry.h"

namespace diffcause {
namespace {

/// Another member may have got before `debian-binary`, as an index of symbols does when ar is run by hand.
bool recognises(const File& file) {
  constexpr std::size_t second_header = 68;
  return file.bytes.starts_with("!<arch>\ndebian-binary") ||
         (file.bytes.starts_with("!<arch>\n") &&
          file.bytes.clamp(second_header, 256).view().find("debian-binary") != std::string_view::npos);
}

Fields refusals(const std::vector<Member>& members) {
  Fields fields;
  const auto refuse = [&fields](Kind kind, const std::string& name, std::string value, std::string why) {
    fields.push_back({.kind = kind, .name = name, .value = std::move(value), .objection = certain(std::move(why))});
  };
  for (const Member& member : members) {
    if (member.name == "control.tar.bz2" || member.name == "control.tar.lzma")
      refuse(Kind::compression, "control.tar", member.name, "dpkg refuses " + member.name);
    if (member.header.front().starts_with("/") || member.header.front().starts_with("#1/"))
      refuse(Kind::serialization, member.name, "an extension of ar", "dpkg knows no long names and no index");
  }
  return fields;
}

void describe(const File& file, Description& out) {
  ar_format.describe(file, out);
  for (Member& member : out.members) {
    for (const std::string_view part : {"control.tar", "data.tar"}) {
      for (const std::string_view suffix : {"", ".gz", ".xz", ".zst", ".bz2", ".lzma"}) {
        if (member.name == std::string(part).append(suffix)) member.key = part;
      }
    }
    if (member.key == "data.tar") member.digests.of_members = {DigestAlgorithm::md5};
    member.digests.may_be_quoted = member.key.empty();
    mark_never_unpacked(member);
  }
  out.views.push_back({.title = "refused by dpkg", .fields = [fields = refusals(out.members)] { return fields; }});
  out.unpacking.rivals = [count = out.members.size()] {
    Rivals all{std::vector<std::size_t>(count), certain("dpkg reads the members of a package in a fixed order")};
    std::iota(all.members.begin(), all.members.end(), 0);
    return std::vector{all};
  };
}

}  // namespace

const Format deb_format = {
    .id = "deb",
    .name = "Debian binary packages",
    .shape = Format::Shape::archive,
    .recognises = recognises,
    .describe = describe,
};

}  // namespace diffcause
