#include "formats/data/formats.h"

#include "formats/r/formats.h"
#include "io/plugin.h"

namespace diffcause {

const Format sqlite_format = {
    .id = "sqlite",
    .name = "SQLite databases",
    .recognises =
        [](const File& file) { return file.bytes.size() >= 512 && file.bytes.starts_with({"SQLite format 3\0", 16}); },
    .describe = [](const File& file, Description& out) { plugin<Describe>("sqlite")(file, out); },
};

std::vector<const Format*> data_formats() {
  return {&signed_module_format,
          &png_format,
          &gettext_format,
          &sqlite_format,
          &git_index_format,
          &fontconfig_format,
          &android_boot_format,
          &sphinx_format,
          &loader_cache_format,
          &auxiliary_cache_format,
          &r_database_format,
          &r_object_format,
          &der_format,
          &detached_signature_format,
          &json_format,
          &xml_format,
          &pem_format};
}

}  // namespace diffcause
