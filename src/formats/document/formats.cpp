#include "formats/document/formats.h"

#include "io/plugin.h"
#include "io/text.h"

namespace diffcause {

const Format pdf_format = {
    .id = "pdf",
    .name = "PDF documents",
    .recognises =
        [](const File& file) {
          return file.bytes.starts_with("%PDF-") && file.bytes.size() > 5 && is_digit(file.bytes.view()[5]);
        },
    .describe = [](const File& file, Description& out) { plugin<Describe>("pdf")(file, out); },
};

std::vector<const Format*> document_formats() { return {&pdf_format, &font_format, &woff_format}; }

}  // namespace diffcause
