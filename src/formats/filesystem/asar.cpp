// An Electron archive is 16 bytes of lengths, a JSON tree of `{"files": {NAME: ENTRY}}`, and the files one after
// another.

#include <sys/stat.h>

#include "formats/filesystem/formats.h"
#include "formats/filesystem/image.h"
#include "io/errors.h"
#include "io/json_leaves.h"
#include "io/text.h"

namespace diffcause::asar {
namespace {

using image::number_at;

constexpr std::size_t json_start = 16;

struct Entry {
  std::string path;
  std::vector<JsonLeaf> properties;  ///< with paths that start at the entry

  /// Empty if there is none.
  [[nodiscard]] std::string operator[](std::string_view name) const {
    std::string value;
    for (const JsonLeaf& property : properties) {
      if (property.path == name) value = property.value;
    }
    return value;
  }
};

/// A directory that holds anything is implied by the paths below it.
std::vector<Entry> read_entries(const Bytes& json) {
  std::optional<std::vector<JsonLeaf>> leaves = json_leaves(json.view());
  if (!leaves) throw BadInput("the header is not JSON", json_start);
  constexpr std::string_view step = "/files/";
  std::vector<Entry> entries;
  for (JsonLeaf& leaf : *leaves) {
    std::string path;
    std::string_view rest = leaf.path;
    while (rest.starts_with(step)) {
      const std::string_view name = rest.substr(step.size(), rest.find('/', step.size()) - step.size());
      path = image::child_path(path, json_key(name));
      rest.remove_prefix(step.size() + name.size());
    }
    if (path.empty()) path = ".";
    if (entries.empty() || entries.back().path != path) entries.push_back({path});
    entries.back().properties.push_back({std::string(trim(rest, "/")), std::move(leaf.value)});
  }
  return entries;
}

/// The properties that neither the listing nor the content shows, with the digests checked.
Fields further_fields(const Entry& entry, const Bytes& content) {
  constexpr std::string_view blocks = "integrity/blocks/";
  const std::uint64_t block_size = parse_unsigned(entry["integrity/blockSize"]).value_or(0);
  const bool is_stored = !entry["offset"].empty();
  Fields fields;
  for (const auto& [name, value, is_string] : entry.properties) {
    if (is_stored && (name == "offset" || name == "size")) continue;
    std::optional<Bytes> hashed;
    if (name == "integrity/hash") hashed = content;
    if (name.starts_with(blocks))
      hashed = content.clamp(parse_unsigned(name.substr(blocks.size())).value_or(0) * block_size, block_size);
    if (!hashed || hex_digest(DigestAlgorithm::sha256, *hashed) != value) {
      fields.push_back({Kind::content, name, value});
    } else if (name == "integrity/hash") {
      fields.push_back({Kind::checksum, name, value});
    }
  }
  return fields;
}

Member member_of(const Entry& entry, const Bytes& data) {
  EntryStatus status{.mode = S_IFREG | (entry["executable"] == "true" ? 0755U : 0644U),
                     .size = parse_unsigned(entry["size"]).value_or(0),
                     .target = entry["link"]};
  if (!entry["files"].empty()) status.mode = S_IFDIR | 0755;
  if (!status.target.empty()) status.mode = S_IFLNK | 0777;
  Member member = entry_member(entry.path, status);
  if (S_ISREG(status.mode) && !entry["offset"].empty())
    member.bytes = data.slice(parse_unsigned(entry["offset"]).value_or(UINT64_MAX), status.size);
  std::string values;
  for (const JsonLeaf& property : entry.properties) {
    if (property.path != "offset") values += escape_bytes(property.path) + "\n" + escape_bytes(property.value) + "\n";
  }
  member.header = {Bytes(std::move(values)), member.bytes};
  member.fields = [entry, status, content = member.bytes] {
    Fields fields = status_fields(status);
    for (Field& field : further_fields(entry, content)) fields.push_back(std::move(field));
    return fields;
  };
  return member;
}

bool recognises(const File& file) {
  return file.bytes.has_at(json_start, R"({"files":)") && number_at(file.bytes, 0, 4) == 4 &&
         number_at(file.bytes, 4, 4) == number_at(file.bytes, 8, 4) + 4;
}

void describe(const File& file, Description& out) {
  const Bytes json = file.bytes.slice(json_start, number_at(file.bytes, 12, 4));
  const Bytes data = file.bytes.from(8 + number_at(file.bytes, 4, 4));
  for (const Entry& entry : read_entries(json)) {
    try {
      out.members.push_back(member_of(entry, data));
    } catch (const BadInput& error) {
      out.damage.push_back(entry.path + ": " + error.what());
    }
  }
  out.views.push_back(file_list_view(out.members));
  out.views.push_back(image::layout_view({{"header", {file.bytes.slice(0, json_start + json.size())}}}));
}

}  // namespace
}  // namespace diffcause::asar

const diffcause::Format diffcause::asar_format = {.id = "asar",
                                                  .name = "asar archives",
                                                  .shape = Format::Shape::archive,
                                                  .recognises = asar::recognises,
                                                  .describe = asar::describe};
