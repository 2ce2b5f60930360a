#include "explain/files.h"

#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace {

/// A stored report names no formats, but its titles tell.
bool is_payload(const Difference& node, const Difference& parent) {
  static const Regex compressor("^(?:xz|gzip|lz4|zstd|lzip|lzma|bzip2|uncompressed)$");
  static const Regex suffix(R"(^\.(?:xz|gz|lz4|zst|lz|lzma|bz2)$)");
  const std::string_view outer = base_name(parent.left_title);
  return compressor.found_in(parent.format) ||
         (outer.starts_with(node.left_title) && suffix.found_in(outer.substr(node.left_title.size())));
}

void give_full_names(ChangedFile& file) {
  const ChangedFile& parent = *file.parent;
  if (is_payload(*file.node, *parent.node)) {
    file.full_names = parent.full_names;
    file.inside = parent.inside;
    return;
  }
  const auto own = [&parent](std::string_view title) {
    return std::string(parent.node->format == "directory" ? base_name(title) : without_dot(title));
  };
  file.full_names = {parent.inside.left + own(file.node->left_title),
                     parent.inside.right + own(file.node->right_title)};
  file.inside = is_layer(file.node->left_title, parent)
                    ? parent.inside
                    : Sides<std::string>{file.full_names.left + "/", file.full_names.right + "/"};
}

ChangedFile member_of(const ChangedFile& parent, Difference& node) {
  ChangedFile file{
      {parent.path}, {node.left_title, node.right_title}, node.format + " " + parent.formats, &node, &parent};
  give_full_names(file);
  // A file on disk is titled with its whole path.
  const bool is_on_disk = parent.node->format == "directory";
  file.path.emplace_back(is_on_disk ? base_name(node.left_title) : node.left_title);
  if (!is_on_disk) return file;
  const auto below = [&parent](const std::string& folder, std::string_view title) {
    return (parent.parent != nullptr ? folder + "/" : "") + std::string(base_name(title));
  };
  file.names = {below(parent.names.left, node.left_title), below(parent.names.right, node.right_title)};
  return file;
}

/// Gives `file` the changes of its views and parts, and lists the files in it.
void collect(Difference& node, ChangedFile& file, std::deque<ChangedFile>& files, const Difference* part = nullptr) {
  if (node.role != Difference::Role::file && node.role != Difference::Role::view) part = &node;
  // Whatever the report shows must be judged, even if nothing is known about it.
  if (node.changes.empty() && !node.diff.empty() && !node.is_echo) node.changes.emplace_back();
  for (std::size_t i = 0; i < node.changes.size(); ++i) file.changes.push_back({&node, i, part});
  file.gaps.insert(file.gaps.end(), node.gaps.begin(), node.gaps.end());
  for (Difference& child : node.children) {
    if (child.role != Difference::Role::file) {
      collect(child, file, files, part);
    } else if (child.left_title != absent_title && child.right_title != absent_title) {
      // Otherwise its container already tells that it is on one side only.
      collect(child, files.emplace_back(member_of(file, child)), files);
    }
  }
}

}  // namespace

bool is_layer(std::string_view member, const ChangedFile& package) {
  static const Regex layer(R"(^(?:deb:(?:data|control)\.tar[.\w]*|rpm:content|zip:(?:pkg|info)-[^/]+\.tar\.zst)\z)");
  const std::string& format = package.node->format;
  return format == "alpine" || layer.found_in(format + ":" + std::string(member));
}

std::string_view without_dot(std::string_view name) {
  return name.starts_with("./") && name.size() > 2 ? name.substr(2) : name;
}

std::string_view short_title(const Difference& part) {
  return part.name.empty() ? std::string_view(part.left_title).substr(0, part.left_title.find(" (")) : part.name;
}

std::string FileNames::full_name_for(std::string_view member) const {
  return member.empty() ? full_names.left : inside.left + std::string(without_dot(member));
}

bool ChangedFile::is_compiled() const {
  const std::string& format = node->format;
  return format == "elf" || format == "pe" || format == "macho" || format == "pyc" || format == "java-class" ||
         format == "dex" || format == "android-xml" || format == "portable-pdb" || format == "wasm" ||
         format == "beam" || format == "llvm-bitcode";
}

std::deque<ChangedFile> changed_files(Difference& root) {
  std::deque<ChangedFile> files;
  files.push_back(
      {{}, {std::string(base_name(root.left_title)), std::string(base_name(root.right_title))}, root.format, &root});
  collect(root, files.front(), files);
  for (ChangedFile& file : files) file.changes.shrink_to_fit();
  return files;
}

}  // namespace diffcause
