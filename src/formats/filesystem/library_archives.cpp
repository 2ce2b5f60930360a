// 7z and xar archives, whose members libarchive reads.

#include <algorithm>
#include <array>

#include "formats/filesystem/formats.h"
#include "formats/filesystem/image.h"
#include "formats/filesystem/libarchive_plugin.h"
#include "io/decompress.h"
#include "io/plugin.h"
#include "io/reader.h"
#include "io/text.h"

namespace diffcause {
namespace {

const LibarchivePlugin& libarchive() { return plugin<LibarchivePlugin>("libarchive"); }

/// The table of contents is XML with an element on each line.
Fields contents_fields(const Bytes& xml) {
  constexpr auto kinds = std::to_array<std::pair<std::string_view, Kind>>({{"creation-time", Kind::build_time},
                                                                           {"mtime", Kind::member_time},
                                                                           {"atime", Kind::member_time},
                                                                           {"ctime", Kind::member_time},
                                                                           {"inode", Kind::serialization},
                                                                           {"deviceno", Kind::serialization},
                                                                           {"offset", Kind::offset},
                                                                           {"length", Kind::size},
                                                                           {"size", Kind::size},
                                                                           {"archived-checksum", Kind::echo},
                                                                           {"extracted-checksum", Kind::echo},
                                                                           {"uid", Kind::echo},
                                                                           {"gid", Kind::echo},
                                                                           {"user", Kind::echo},
                                                                           {"group", Kind::echo},
                                                                           {"mode", Kind::echo}});
  Fields fields;
  for (const std::string_view whole_line : split_lines(xml.view())) {
    const std::string_view line = trim(whole_line);
    const std::string_view tag = trim(line.substr(0, line.find_first_of(" >")), "<");
    const auto known = std::ranges::find(kinds, tag, &std::pair<std::string_view, Kind>::first);
    const bool is_typed = known != kinds.end() && std::ranges::count(line, '<') == 2;
    fields.push_back({is_typed ? known->second : Kind::text, std::string(tag), std::string(line), true});
  }
  return fields;
}

void describe_xar(const File& file, Description& out) {
  Reader header(file.bytes, std::endian::big);
  const std::uint64_t header_size = header.seek(4).u16();
  const std::uint64_t stored_size = header.seek(8).u64();
  const std::uint64_t size = header.u64();
  const Bytes xml = decompress_all(Codec::zlib, file.bytes.slice(header_size, stored_size), file.workspace,
                                   std::min<std::uint64_t>(size, 256 * mebibyte));
  out.views.push_back(
      image::fields_view("XAR Header", {{Kind::content, "header size", std::to_string(header_size)},
                                        {Kind::size, "table of contents, stored", std::to_string(stored_size)},
                                        {Kind::size, "table of contents", std::to_string(size)},
                                        {Kind::content, "checksum algorithm", std::to_string(header.u32())}}));
  out.views.push_back({.title = "XAR Table of Contents",
                       .depends_on = {xml},
                       .text = [xml] { return std::string(xml.view()); },
                       .fields = [xml] { return contents_fields(xml); }});
  libarchive().xar(file, out);
}

}  // namespace

const Format seven_zip_format = {
    .id = "7z",
    .name = "7-Zip archives",
    .shape = Format::Shape::archive,
    .recognises = [](const File& file) { return file.bytes.starts_with("7z\xbc\xaf\x27\x1c"); },
    .describe = [](const File& file, Description& out) { libarchive().seven_zip(file, out); }};

const Format xar_format = {
    .id = "xar",
    .name = "eXtensible ARchive files",
    .shape = Format::Shape::archive,
    .recognises = [](const File& file) { return file.bytes.starts_with("xar!") && file.bytes.has_at(6, {"\0\1", 2}); },
    .describe = describe_xar};

}  // namespace diffcause
