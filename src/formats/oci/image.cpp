// A container image is a folder or tar archive of files named by their digests, so a file that changes also changes its
// name. Each is therefore renamed for its role, such as `layer 1`. The roles come from `index.json` in an OCI layout,
// and from `manifest.json` in what `docker save` writes; since Docker 25 that is both at once.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "formats/archive/formats.h"
#include "formats/archive/tar_header.h"
#include "formats/entry.h"
#include "formats/oci/oci.h"
#include "io/reader.h"
#include "io/text.h"

namespace diffcause::oci {
namespace {

constexpr std::string_view blob_folder = "blobs/";
constexpr std::size_t digest_size = 64;
constexpr int deepest_index = 8;

std::string_view plain_name(std::string_view name) {
  return trim_end(name.substr(name.starts_with("./") ? 2 : 0), "/");
}

/// The digest that a name claims for the content.
std::optional<Digest> digest_in(std::string_view name) {
  if (name.starts_with(blob_folder)) return parse_digest(name.substr(blob_folder.size()), '/');
  if (name.find('/') != std::string_view::npos) return std::nullopt;
  if (is_sha256(name.substr(0, digest_size))) return Digest{DigestAlgorithm::sha256, name.substr(0, digest_size)};
  return parse_digest(name);
}

class Document {
 public:
  explicit Document(const Bytes& bytes) {
    std::vector<JsonLeaf> leaves = read_document(bytes);
    labels_ = labels_of_manifests(leaves);
    for (JsonLeaf& leaf : leaves) values_[leaf.path] = std::move(leaf.value);
  }
  [[nodiscard]] const std::vector<Label>& labels() const { return labels_; }
  /// Empty if there is none.
  std::string operator[](const std::string& path) const {
    const auto found = values_.find(path);
    return found == values_.end() ? "" : found->second;
  }
  /// The name of the blob that a descriptor refers to.
  [[nodiscard]] std::string blob(const std::string& descriptor) const {
    std::string digest = (*this)[descriptor + "/digest"];
    std::ranges::replace(digest, ':', '/');
    return digest.empty() ? "" : "blobs/" + digest;
  }

 private:
  std::map<std::string, std::string> values_;
  std::vector<Label> labels_;
};

/// Has the name reported as a field, and held against the content if it claims to be its digest.
void rename(Member& member, std::string role) {
  member.header.push_back(member.bytes);
  member.fields = [stored = std::move(member.fields), bytes = member.bytes, name = std::string(plain_name(member.name)),
                   is_file = member.type == Member::Type::file] {
    Fields fields = stored();
    const std::optional<Digest> digest = is_file ? digest_in(name) : std::nullopt;
    // The name of a blob must be a digest. Other names are the IDs that Docker gives to layers.
    const bool wrong = digest ? hex_digest(digest->algorithm, bytes) != digest->digits : name.starts_with(blob_folder);
    fields.push_back({wrong ? Kind::content : digest ? Kind::checksum : Kind::build_id, "name", name, true});
    if (wrong && digest) fields.push_back({Kind::content, "does not match its name", fingerprint(bytes)});
    return fields;
  };
  member.name = std::move(role);
}

class Roles {
 public:
  explicit Roles(std::vector<Member>& members) : members_(members) {
    // Of two entries with one name, the later is the one that counts.
    for (std::size_t i = 0; i < members.size(); ++i) {
      places_[std::string(plain_name(members[i].name))] = i;
      const std::optional<Digest> digest = digest_in(plain_name(members[i].name));
      if (digest && std::ranges::count(digests_.of_payload, digest->algorithm) == 0) {
        digests_.of_itself.push_back(digest->algorithm);
        digests_.of_payload.push_back(digest->algorithm);
      }
    }
    follow_index(Document(content("index.json")), "", 0);
    follow_docker_manifest(Document(content("manifest.json")));
    add_unreferenced();
  }

  /// Renames the members, and sorts them by role, since their order only follows from their names.
  /// Returns the references that gave no member its role.
  Fields apply() {
    std::vector<Member> renamed;
    for (const std::size_t place : order_) {
      rename(members_[place], roles_[place]);
      members_[place].digests = digests_;
      renamed.push_back(std::move(members_[place]));
    }
    auto next = renamed.begin();
    for (const auto& [place, role] : roles_) members_[place] = std::move(*next++);
    return other_references_;
  }

 private:
  [[nodiscard]] Bytes content(const std::string& name) const {
    const auto found = places_.find(name);
    return found == places_.end() ? Bytes() : members_[found->second].bytes;
  }

  /// Tells whether this is the first role of that member.
  bool assign(const std::string& name, const std::string& role) {
    const auto found = places_.find(std::string(plain_name(name)));
    if (found == places_.end()) {
      other_references_.push_back({Kind::content, role, "missing: " + name});
      return false;
    }
    const auto [first, is_new] = roles_.emplace(found->second, role);
    if (is_new) order_.push_back(found->second);
    if (first->second != role) other_references_.push_back({Kind::content, role, "same as " + first->second});
    return is_new;
  }

  void follow_index(const Document& index, const std::string& outer, int depth) {
    const std::vector<Label>& labels = index.labels();
    const bool several = std::ranges::count(labels, "", &Label::attestation) > 1;
    std::multimap<std::string, std::size_t> by_prefix;
    for (std::size_t i = 0; i < labels.size() && depth < deepest_index; ++i) {
      const std::string attestation = labels[i].attestation.empty() ? "" : labels[i].attestation + " ";
      by_prefix.emplace(fmt::format("{}{}{}", outer, several ? labels[i].platform + " " : "", attestation), i);
    }
    for (const auto& [prefix, i] : by_prefix) {
      const std::string descriptor = fmt::format("/manifests/{}", i);
      const std::string name = index.blob(descriptor);
      const std::string type = index[descriptor + "/mediaType"];
      const bool is_index =
          type.find("image.index") != std::string::npos || type.find("manifest.list") != std::string::npos;
      if (!assign(name, prefix + (is_index ? fmt::format("index {}", depth + 1) : "manifest"))) continue;
      const Document document(content(name));
      follow_index(document, prefix, depth + 1);
      follow_manifest(document, prefix);
    }
  }

  void follow_manifest(const Document& manifest, const std::string& prefix) {
    if (const std::string name = manifest.blob("/config"); !name.empty()) assign(name, prefix + "config");
    for (int i = 0;; ++i) {
      const std::string name = manifest.blob(fmt::format("/layers/{}", i));
      if (name.empty()) break;
      assign(name, fmt::format("{}layer {}", prefix, i + 1));
      // A bill of materials has these digests of the files in the layers.
      if (manifest[fmt::format("/layers/{}/annotations/in-toto.io~1predicate-type", i)] == "https://spdx.dev/Document")
        digests_.of_members = {DigestAlgorithm::sha1, DigestAlgorithm::sha256};
    }
  }

  void follow_docker_manifest(const Document& manifest) {
    for (int image = 0;; ++image) {
      const std::string config = manifest[fmt::format("/{}/Config", image)];
      if (config.empty()) break;
      const std::string prefix = manifest["/1/Config"].empty() ? "" : fmt::format("image {} ", image + 1);
      assign(config, prefix + "config");
      for (int i = 0;; ++i) {
        const std::string name = manifest[fmt::format("/{}/Layers/{}", image, i)];
        if (name.empty()) break;
        const std::string role = fmt::format("{}layer {}", prefix, i + 1);
        if (!assign(name, role) || !name.ends_with("/layer.tar")) continue;
        const std::string folder = name.substr(0, name.rfind('/'));
        for (const char* companion : {"", "/VERSION", "/json"}) {
          if (places_.contains(folder + companion)) assign(folder + companion, role + " folder" + companion);
        }
      }
    }
  }

  /// Their names say nothing, so their sizes are the best guide to their partners.
  void add_unreferenced() {
    std::multimap<std::size_t, std::string> by_size;
    for (const auto& [name, place] : places_) {
      if (name.starts_with(blob_folder) && digest_in(name) && !roles_.contains(place))
        by_size.emplace(members_[place].bytes.size(), name);
    }
    int count = 0;
    for (const auto& [size, name] : by_size) assign(name, fmt::format("unreferenced blob {}", ++count));
  }

  std::vector<Member>& members_;
  std::map<std::string, std::size_t> places_;
  std::map<std::size_t, std::string> roles_;
  std::vector<std::size_t> order_;
  Fields other_references_;
  RecordedDigests digests_{{DigestAlgorithm::sha256, DigestAlgorithm::length}, {DigestAlgorithm::sha256}};
};

/// Only the first entries may be at hand. An archive that is taken for an image by mistake is still compared as a tar.
bool recognises(const File& file) {
  std::uint64_t offset = 0;
  for (int entry = 0; entry < 20; ++entry) {
    const Bytes block = file.bytes.clamp(offset, tar::block_size);
    if (!tar::Header::is_valid(block.view())) return false;
    const tar::Header header(block.view());
    const std::string name(plain_name(header.name()));
    // A name with a longer digest does not fit in the header.
    if (name.starts_with("blobs/sha512") || name.starts_with("blobs/sha384")) return true;
    if (name == layout_file || digest_in(name) || is_sha256(name.substr(0, digest_size))) return true;
    const bool may_come_first = header.type() == 'x' || header.type() == 'L' || header.type() == '5' ||
                                name == "index.json" || name == "manifest.json" || name == "repositories";
    const auto size = static_cast<std::uint64_t>(header.number(tar::at::size));
    if (!may_come_first || size > file.bytes.size()) return false;
    offset += tar::block_size + align_up(size, tar::block_size);
  }
  return false;
}

bool is_table_of_contents(const Member& member) {
  return plain_name(member.name) == "index.json" || plain_name(member.name) == "manifest.json";
}

void describe(const File& file, StreamReader& input, Description& out) {
  // The index may come last, so the whole archive must be at hand.
  StreamReader whole(stream_of(input.take_rest()), file.workspace);
  tar_format.describe_stream(file, whole, out);
  const auto next_member = std::exchange(out.next_member, nullptr);
  out.read_on = nullptr;
  while (std::optional<Member> member = next_member()) out.members.push_back(*std::move(member));
  name_by_role(out);
}

}  // namespace

void name_by_role(Description& image) {
  // A runtime takes only the contents. Files on disk are judged with the rest of their tree.
  const bool is_image = std::ranges::any_of(image.members, is_table_of_contents);
  for (Member& member : image.members) {
    if (is_image && member.metadata.empty()) mark_never_unpacked(member);
  }
  image.views.push_back({.title = "references", .fields = [fields = Roles(image.members).apply()] { return fields; }});
}

const Format image_format = {.id = "oci",
                             .name = "OCI and Docker images",
                             .shape = Format::Shape::archive,
                             .recognises = recognises,
                             .describe_stream = describe};

}  // namespace diffcause::oci
