// A flipped bit is never noise, outside the fields that are meant to be. `--gtest_random_seed=N` flips other bits, and
// DIFFCAUSE_FLIPS says how many in each file.

#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <set>

#include "compare/compare.h"
#include "explain/explanation.h"
#include "io/regex.h"
#include "io/text.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

/// By format, a pattern for the names of its fields and views that are meant to be noise.
const std::map<std::string_view, std::string_view> meant_as_noise = {
    {"ar", "padding|mtime|mode|user|group|spelling of \\w+"},
    {"deb", "padding|mtime|mode|user|group|spelling of \\w+"},
    // The letters are the packages that its seed was built with.
    {"buildinfo", "Date|Build-[\\w-]+|Installed-Build-Depends|[a-c]|GPG (header|signature)"},
    {"changes", "Date|GPG (header|signature)"},
    {"dsc", "Date|GPG (header|signature)"},
    {"bzip2", "compressed data|level"},
    {"gzip", "compressed data|level|mtime|operating system|reproduced by"},
    {"lz4", "compressed data"},
    {"zstd", "unused bit|compressed data|reproduced by"},
    // A sum is checked only in the dialect that defines one, and a wrong one is then content.
    {"cpio",
     "digits|room for the name|file system|header|inode|links|mode|mtime|padding|unused device number|wrong sum"},
    {"tar",
     "(header |pax )?[amc]time(, nanoseconds)?|([\\w ]+ header )?spelling of numbers|zero bytes|pax keys|sparse "
     "map|pax GNU.sparse.\\w+"},
    {"zip",
     "keys and signatures|mtime, century|read-only attribute|(local )?(MS-DOS time|Unix mtime|atime|flags of the Unix "
     "times|version needed)|mtime(, seconds)?|"
     "marked as text|filler|MS-DOS attributes|other internal attributes|compressed data|signature, scheme v\\d|stored "
     "mode|system|"
     "version made by"},
    // These seeds are signatures.
    {"der", "encoded|hash|key id|signer"},
    {"detached-signature", "encoded"},
    {"signed-module", "type of content|encoded|hash|key id|signer"},
    {"elf",
     "build directory|GOMODCACHE|directory of the main module|build ID in .*|compiler|tool|options|debug "
     "sections|hash|time of :/.*"},
    {"rcc", "time of :/.*"},
    {"arch", "spelling of numbers"},
    {"pe", "time stamp.*|.NET module version ID .*"},
    {"conda-metadata", "timestamp"},
    {"pdf", "binary mark|created|/ID|/Info/.*|/Root/Metadata.*|member|decoded|stored as"},
    {"rust-object", "compressed data"},
    {"coff", "time stamp"},
    {"wasm", "build ID|processed-by .*|custom section name"},
    {"portable-pdb", "source folder in the PDB|all of the PDB|source"},
    {"woff", "stored as|FontForge release|(source )?(created|modified)|compressed tables|unique ID .*"},
    {"beam", "lines|source file|version.*|source|chunk Dbgi|compressed data"},
    {"llvm-bitcode", "producer|source file|hash of the module|strings in debug information"},
    {"android-xml", "line numbers|meta-data BUILD_DATE, android:value .*"},
    {"arsc", "string/build_date \\(default\\) text"},
    {"art-profile", "compressed data"},
    {"java-class", "(all of )?(LineNumberTable|LocalVariable(Type)?Table|SourceFile)"},
    {"pyc", "source mtime|first line|line table|source (hash|size)|moddate|stored form"},
    {"ext", "directory hash seed|mounted|KiB written|count of changes|created|[amc]time|inodes"},
    {"fat", "accessed|made by|created|[am]time|directories"},
    {"cbfs", "compressed data"},
    {"jimage", "compress(ion|ed data)"},
    {"iso9660", "created|modified|effective|[amc]time|recorded|directories|root directory's time|short name|system"},
    {"squashfs", "(compression|other) flags|compression options|created|mtime|user|group|tables"},
    {"sqlite", "SQLite version|change counter|pages, used and free|schema cookie|stored as|version valid for"},
    {"sphinx", "stored as"},
    {"fontconfig", "nanoseconds|padding|time of the directory"},
    // The digests of the layout stand for bits that R does not read, such as the mark of a cached string.
    {"rds", "written by|native encoding|filename|wd|timestamp|storage|stored as"},
    {"rdb", "written by|native encoding|filename|wd|timestamp|storage|compressed data|digest of the unpacked objects"},
    {"ld-so-cache", "generator"},
    {"ldconfig-aux-cache", ".+: (ctime|inode|device|size|padding)"},
    {"gettext", "PO-Revision-Date|gaps between strings"},
    {"json", "non-ASCII"},
    // These go by the word that changed.
    {"info", "\\d[\\d.]*|May"},
    {"text", "\\d[\\d:-]+|/build/\\S+"},
};

struct Named {
  std::string format;
  std::string name;
  Kind kind;
};

/// On the left side, where the two first differ.
std::string changed_word(const std::string& left, const std::string& right) {
  const std::size_t at = common_prefix_size(left, right);
  const std::size_t begin = left.substr(0, at).find_last_of(" \n") + 1;
  return left.substr(begin, left.find_first_of(" \n", at) - begin);
}

void gather(const Difference& node, std::string format, std::vector<Named>& changes) {
  if (node.role == Difference::Role::file && !node.format.empty()) format = node.format;
  const std::string& view = node.name.empty() ? node.left_title : node.name;
  for (const Change& change : node.changes) {
    if ((format == "info" || format == "text") && change.name.empty() && change.left && change.right) {
      changes.push_back({format, changed_word(*change.left, *change.right), change.kind});
      continue;
    }
    const bool is_on_file = node.role == Difference::Role::file;
    changes.push_back({format,
                       !change.name.empty() ? change.name
                       : is_on_file         ? std::string(base_name(view))
                                            : view,
                       change.kind});
  }
  for (const Difference& child : node.children) gather(child, format, changes);
}

bool is_meant_as_noise(const Named& change) {
  const auto found = meant_as_noise.find(change.format);
  return found != meant_as_noise.end() && Regex(fmt::format("^(?:{})$", found->second)).found_in(change.name);
}

/// Nothing, if one change is to a field that is meant to be noise, and the others are too or only follow.
std::string unexpected_changes(const Difference& root) {
  std::vector<Named> changes;
  gather(root, "", changes);
  const bool has_cause = std::ranges::any_of(changes, is_meant_as_noise);
  std::set<std::string> names;
  for (const Named& change : changes) {
    if (!has_cause || (change.kind < Kind::build_id && !is_meant_as_noise(change)))
      names.insert(fmt::format("[{}: {}]", change.format, change.name));
  }
  std::string text = changes.empty() ? "[no change]" : "";
  for (const std::string& name : names) text += name;
  return text;
}

bool is_noise(Difference root) { return explain(root).verdict == Verdict::noise_only; }

/// Images are mostly zeros, so this prefers the bytes near those that are not.
std::size_t pick_offset(std::string_view bytes, std::mt19937& random) {
  std::size_t offset = random() % bytes.size();
  for (int tries = 0;
       tries < 50 &&
       bytes.substr(offset - std::min<std::size_t>(offset, 8), 16).find_first_not_of('\0') == std::string_view::npos;
       ++tries)
    offset = random() % bytes.size();
  return offset;
}

class FlippedBits : public Sandbox {
 protected:
  /// Such a size would follow from the noise in its file, were it not impossible.
  void expect_wrong_size_to_count(const std::string& name, std::string_view landmark, std::ptrdiff_t distance) const {
    std::string bytes = read("2/" + name);
    bytes.at(bytes.find(landmark) + distance) ^= 0x10;
    write("wrong/" + name, bytes);
    EXPECT_THAT(verdict(fmt::format("1/{0} 2/{0}", name)), testing::StartsWith("noise-only"));
    EXPECT_THAT(verdict(fmt::format("1/{0} wrong/{0}", name)), testing::StartsWith("real-change"))
        << name << " " << distance;
  }
};

TEST_F(FlippedBits, AreNoiseOnlyWhereThatIsMeant) {
  const char* const asked = secure_getenv("DIFFCAUSE_FLIPS");
  const std::uint64_t flips = parse_unsigned(asked == nullptr ? "" : asked).value_or(12);
  sh(fmt::format("'{}/tests/fuzz/make-seeds' noise . 2>&1", source_folder().string()));
  using namespace std::string_view_literals;
  expect_wrong_size_to_count("assembly.dll", ".rsrc\0"sv, 17);
  expect_wrong_size_to_count("assembly.dll", "PE\0\0"sv, 24 + 96 + 12 * 8 + 5);
  expect_wrong_size_to_count("p-1-1.noarch.rpm", "\0\0\0\x3e\0\0\0\x07\xff"sv, 5);
  expect_wrong_size_to_count("kernel", "HdrS", -12);

  const auto compare = [this](const std::string& folder, const std::string& name) {
    return compare_paths(path(folder + name), path("flipped/" + name), {});
  };
  int behind_noise = 0;
  for (const std::filesystem::path& file :
       std::set<std::filesystem::path>(std::filesystem::directory_iterator(path("2")), {})) {
    const std::string name = file.filename();
    const std::string original = read("2/" + name);
    write("flipped/" + name, original);
    const bool has_noise = is_noise(compare("1/", name));
    behind_noise += has_noise ? 1 : 0;
    std::mt19937 random(GTEST_FLAG_GET(random_seed));
    for (std::uint64_t count = 0; count < flips; ++count) {
      std::string flipped = original;
      const std::size_t offset = pick_offset(original, random);
      const unsigned bit = random() % 8;
      flipped[offset] = static_cast<char>(flipped[offset] ^ (1 << bit));
      write("flipped/" + name, flipped);
      const Difference alone = compare("2/", name);
      const std::string unexpected = unexpected_changes(alone);
      if (unexpected.empty()) continue;
      const std::string what = fmt::format("bit {} at offset {} of {} changes {}", bit, offset, name, unexpected);
      EXPECT_FALSE(is_noise(alone)) << what;
      EXPECT_FALSE(has_noise && is_noise(compare("1/", name))) << what << ", behind noise";
    }
  }
  EXPECT_GE(behind_noise, 40);
}

}  // namespace
}  // namespace diffcause
