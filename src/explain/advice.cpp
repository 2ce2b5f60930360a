#include "explain/advice.h"

#include <algorithm>
#include <array>

#include "io/regex.h"

namespace diffcause {
namespace {

struct Advice {
  Cause cause;
  /// Matched against `FORMATS NAME: VALUE`, where the formats are the file's own and then those around it.
  std::string_view applies_to;
  std::string_view text;
};

using enum Cause;

/// For each cause, the first that applies is given.
constexpr auto catalogue = std::to_array<Advice>({
    {build_path, R"(R(UN)?PATH)",
     "Do not link a run path into the build tree: use $ORIGIN, or CMAKE_BUILD_RPATH_USE_ORIGIN=ON."},
    {build_path, R"(\.rs\b)", "Set RUSTFLAGS=--remap-path-prefix=BUILD_DIR=. , or rebuild in the same directory."},
    {build_path, R"(\.go\b)", "Build with go build -trimpath."},
    {build_path, "^pyc", "Compile with python -m compileall -s BUILD_DIR -p / , or leave it to installation."},
    {build_path, R"(^pe .*\.pdb)", "Link with /PDBALTPATH:%_PDB%, or rebuild in the same directory."},
    {build_path, "^(elf|pe|macho)", "Compile with -ffile-prefix-map=BUILD_DIR=. , or rebuild in the same directory."},
    {build_path, "", "Have the generator write paths relative to the source tree, or rebuild in the same directory."},
    {timestamp, "^gzip", "Compress with gzip -n."},
    {timestamp, "^pyc", "Set SOURCE_DATE_EPOCH, or compile with --invalidation-mode checked-hash."},
    {timestamp, "^pe", "Set SOURCE_DATE_EPOCH, or link with -Wl,--no-insert-timestamp (MinGW) or /Brepro (MSVC)."},
    {timestamp, "^(elf|macho)",
     "Set SOURCE_DATE_EPOCH, which __DATE__ and __TIME__ follow; -Wdate-time finds their uses."},
    {timestamp, "^png", "Drop the date chunks: convert -define png:exclude-chunks=date,time, or strip-nondeterminism."},
    {timestamp, "^gettext", "Keep the dates in the .po file fixed, and do not run msginit or msgmerge in the build."},
    {timestamp, "^rpm", "Set SOURCE_DATE_EPOCH, and %use_source_date_epoch_as_buildtime to 1."},
    {timestamp, "^oci", "Set SOURCE_DATE_EPOCH for BuildKit, or pass --timestamp to buildah."},
    {timestamp, R"(^(manifest|java-class)|\.properties:)",
     "Set project.build.outputTimestamp (Maven), or -Djava.properties.date."},
    {timestamp, "", "Have the tool that writes it use SOURCE_DATE_EPOCH, as in date -u -d @$SOURCE_DATE_EPOCH."},
    {archive_mtime, "^ar ", "Archive with ar D, its deterministic mode."},
    {archive_mtime, R"(^zip.*\.[jwe]ar:)", "Pack with jar --date=TIME, or set project.build.outputTimestamp (Maven)."},
    {archive_mtime, R"(^zip.*\.whl:)", "Set SOURCE_DATE_EPOCH, which wheel builders follow."},
    {archive_mtime, "^zip", "Run touch -d @$SOURCE_DATE_EPOCH on the files, then zip -X with TZ=UTC."},
    {archive_mtime, "^squashfs", "Set SOURCE_DATE_EPOCH, or pass -all-time and -mkfs-time to mksquashfs."},
    {archive_mtime, R"(\bdeb\b)", "Set SOURCE_DATE_EPOCH to the same time in both builds; dpkg-deb clamps to it."},
    {archive_mtime, R"(\brpm\b)", "Set SOURCE_DATE_EPOCH, and %clamp_mtime_to_source_date_epoch to 1."},
    {archive_mtime, "^tar",
     "Pack with tar --mtime=@$SOURCE_DATE_EPOCH --clamp-mtime --pax-option=delete=atime,delete=ctime."},
    {archive_mtime, "", "Run touch -h -d @$SOURCE_DATE_EPOCH on the files before they are packed."},
    {build_host, "^rpm", "Pass --define '_buildhost reproducible' to rpmbuild."},
    {build_host, "Linux version", "Set KBUILD_BUILD_USER and KBUILD_BUILD_HOST."},
    {build_host, "", "Do not record the output of hostname, whoami or uname; or let a variable override it."},
    {locale, "", "Build with LC_ALL=C.UTF-8."},
    {randomness, "^elf.*lto", "Compile with -frandom-seed=NAME, with the name of the object file."},
    {randomness, "^elf",
     "Give generated sources a fixed name and not one from mktemp; with -flto, pass -frandom-seed=NAME."},
    {randomness, "", "Use a fixed name or seed, or derive the value from the content (uuid5, PYTHONHASHSEED=0)."},
    {file_order, "^tar", "Pack with tar --sort=name."},
    {file_order, "^ar ", "Sort the objects that are passed to ar, as with $(sort $(wildcard *.o))."},
    {file_order, "", "Pass the files in a fixed order, as with find | LC_ALL=C sort."},
    {content_order, "^(elf|pe|macho)",
     "Sort the objects on the link line and whatever generates code; set PERL_HASH_SEED and PYTHONHASHSEED."},
    {content_order, "^(json|xml)", "Write the keys sorted, as with json.dump(sort_keys=True) or jq -S."},
    {content_order, "", "Sort the lines with LC_ALL=C sort, if their order means nothing."},
    {ownership, R"(\bdeb\b)", "Build with dpkg-deb --root-owner-group, or under fakeroot."},
    {ownership, "^cpio", "Pack with cpio --owner=0:0."},
    {ownership, "^zip", "Pack with zip -X."},
    {ownership, "^ar ", "Archive with ar D, its deterministic mode."},
    {ownership, "^squashfs", "Pass -all-root to mksquashfs."},
    {ownership, "", "Pack with tar --owner=0 --group=0 --numeric-owner."},
    {permissions, "", "Build with umask 022, and set any other mode explicitly, as with install -m."},
    {compression, R"(\bdeb\b)", "Give dpkg-deb the same -Z and -z, and use the same version of it."},
    {compression, "", "Use the same compressor, version, level and number of threads."},
    {serialization, "^cpio", "Pack with cpio --reproducible."},
    {serialization, "^tar", "Use the same tar and --format."},
    {serialization, "^pyc", "Compile each file in a fresh process of the same Python, with PYTHONHASHSEED=0."},
    {serialization, "", "Write the file with the same tool, version and options."},
    {signature, "^signed-module", "Use one key for both builds (CONFIG_MODULE_SIG_KEY), or compare before signing."},
    {signature, R"(\.apk:)", "Copy the published signature onto the rebuild with apksigcopier."},
    {signature, "", "Compare before signing, or copy the published signature onto the rebuild."},
    {toolchain, R"(\bdeb\b)", "Rebuild with the versions in the .buildinfo file, as debrebuild does."},
    {toolchain, "rustc", "Pin the compiler in rust-toolchain.toml."},
    {toolchain, "", "Rebuild with the same version of this tool."},
    {build_flags, "^java-class", "Give javac the same -g option."},
    {build_flags, R"(\bdeb\b)",
     "Rebuild with the same DEB_BUILD_OPTIONS, DEB_BUILD_MAINT_OPTIONS and dpkg-buildflags."},
    {build_flags, "", "Rebuild with the same CFLAGS, CPPFLAGS and LDFLAGS."},
    {debug_info_only, "^pyc", "Compare the sources: they differ only in comments or layout."},
    {debug_info_only, R"(\.debug:)", "Look at the debug information in the report; the code is the same."},
    {debug_info_only, R"(\bdeb\b)", "Compare the -dbgsym packages to learn why."},
    {debug_info_only, "", "Compare the debug files, or unstripped builds, to learn why."},
    {added_or_removed, "", "Find the step of the build that makes this file on one side only."},
    {code, "", "Check that both builds had the same sources, patches, compiler and options."},
});

}  // namespace

std::string advice_for(Cause cause, const ChangedFile& file, const Change& fact) {
  std::string situation;
  for (const ChangedFile* level = &file; level != nullptr; level = level->parent)
    situation += level->node->format + " ";
  situation.append(file.name).append(": ").append(fact.name).append(" ").append(fact.left.value_or("").substr(0, 400));
  const auto* found = std::ranges::find_if(catalogue, [&](const Advice& advice) {
    return advice.cause == cause && Regex(advice.applies_to).found_in(situation);
  });
  return found != catalogue.end() ? std::string(found->text) : "";
}

}  // namespace diffcause
