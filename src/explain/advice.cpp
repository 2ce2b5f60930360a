#include "explain/advice.h"

namespace diffcause {

std::string advice_for(Cause cause, const ChangedFile& file) {
  switch (cause) {
    case Cause::build_path: return "Compile with -ffile-prefix-map=BUILD_DIR=. , or rebuild in the same directory.";
    case Cause::debug_info_only:
      return file.is_within("deb") ? "Compare the -dbgsym packages to learn why."
                                   : "Compare the debug files, or unstripped builds, to learn why.";
    case Cause::timestamp: return "Have the tool that writes it use SOURCE_DATE_EPOCH; for gzip, pass -n.";
    case Cause::archive_mtime:
      return "Set SOURCE_DATE_EPOCH, or pack with tar --mtime=@$SOURCE_DATE_EPOCH --clamp-mtime.";
    case Cause::file_order: return "Pack the files in a fixed order, as with tar --sort=name.";
    case Cause::ownership: return "Pack with tar --owner=0 --group=0 --numeric-owner, or dpkg-deb --root-owner-group.";
    case Cause::permissions: return "Build with umask 022, or set the modes explicitly.";
    case Cause::compression: return "Use the same compressor, version, level and number of threads.";
    case Cause::serialization: return "Write the file with the same tool, version and options.";
    default: return "";
  }
}

}  // namespace diffcause
