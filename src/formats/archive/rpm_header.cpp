#include "formats/archive/rpm_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "io/errors.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause::rpm {
namespace {

struct Known {
  std::uint32_t number = 0;
  std::string_view name;
  Kind kind = Kind::text;
  bool per_file = false;
};

constexpr auto header_tags = std::to_array<Known>({{63, "HEADERIMMUTABLE"},
                                                   {100, "HEADERI18NTABLE"},
                                                   {1000, "NAME"},
                                                   {1001, "VERSION"},
                                                   {1002, "RELEASE"},
                                                   {1003, "EPOCH"},
                                                   {1004, "SUMMARY"},
                                                   {1005, "DESCRIPTION"},
                                                   {1006, "BUILDTIME", Kind::build_time},
                                                   {1007, "BUILDHOST", Kind::build_host},
                                                   {1009, "SIZE"},
                                                   {1010, "DISTRIBUTION"},
                                                   {1011, "VENDOR"},
                                                   {1012, "GIF"},
                                                   {1013, "XPM"},
                                                   {1014, "LICENSE"},
                                                   {1015, "PACKAGER"},
                                                   {1016, "GROUP"},
                                                   {1018, "SOURCE"},
                                                   {1019, "PATCH"},
                                                   {1020, "URL"},
                                                   {1021, "OS"},
                                                   {1022, "ARCH"},
                                                   {1023, "PREIN"},
                                                   {1024, "POSTIN"},
                                                   {1025, "PREUN"},
                                                   {1026, "POSTUN"},
                                                   {1028, "FILESIZES", Kind::digest, true},
                                                   {1030, "FILEMODES", Kind::mode, true},
                                                   {1033, "FILERDEVS", Kind::text, true},
                                                   {1034, "FILEMTIMES", Kind::member_time, true},
                                                   {1035, "FILEDIGESTS", Kind::digest, true},
                                                   {1036, "FILELINKTOS", Kind::content, true},
                                                   {1037, "FILEFLAGS", Kind::text, true},
                                                   {1039, "FILEUSERNAME", Kind::owner, true},
                                                   {1040, "FILEGROUPNAME", Kind::owner, true},
                                                   {1044, "SOURCERPM"},
                                                   {1045, "FILEVERIFYFLAGS", Kind::text, true},
                                                   {1046, "ARCHIVESIZE"},
                                                   {1047, "PROVIDENAME"},
                                                   {1048, "REQUIREFLAGS"},
                                                   {1049, "REQUIRENAME"},
                                                   {1050, "REQUIREVERSION"},
                                                   {1053, "CONFLICTFLAGS"},
                                                   {1054, "CONFLICTNAME"},
                                                   {1055, "CONFLICTVERSION"},
                                                   {1064, "RPMVERSION", Kind::toolchain},
                                                   {1065, "TRIGGERSCRIPTS"},
                                                   {1066, "TRIGGERNAME"},
                                                   {1067, "TRIGGERVERSION"},
                                                   {1068, "TRIGGERFLAGS"},
                                                   {1069, "TRIGGERINDEX"},
                                                   {1079, "VERIFYSCRIPT"},
                                                   {1080, "CHANGELOGTIME"},
                                                   {1081, "CHANGELOGNAME"},
                                                   {1082, "CHANGELOGTEXT"},
                                                   {1085, "PREINPROG"},
                                                   {1086, "POSTINPROG"},
                                                   {1087, "PREUNPROG"},
                                                   {1088, "POSTUNPROG"},
                                                   {1089, "BUILDARCHS"},
                                                   {1090, "OBSOLETENAME"},
                                                   {1091, "VERIFYSCRIPTPROG"},
                                                   {1092, "TRIGGERSCRIPTPROG"},
                                                   {1094, "COOKIE"},
                                                   {1095, "FILEDEVICES", Kind::serialization, true},
                                                   {1096, "FILEINODES", Kind::serialization, true},
                                                   {1097, "FILELANGS", Kind::content, true},
                                                   {1098, "PREFIXES"},
                                                   {1106, "SOURCEPACKAGE"},
                                                   {1112, "PROVIDEFLAGS"},
                                                   {1113, "PROVIDEVERSION"},
                                                   {1114, "OBSOLETEFLAGS"},
                                                   {1115, "OBSOLETEVERSION"},
                                                   {1116, "DIRINDEXES", Kind::text, true},
                                                   {1117, "BASENAMES", Kind::text, true},
                                                   {1118, "DIRNAMES"},
                                                   {1122, "OPTFLAGS", Kind::build_flags},
                                                   {1123, "DISTURL"},
                                                   {1124, "PAYLOADFORMAT"},
                                                   {1125, "PAYLOADCOMPRESSOR", Kind::compression},
                                                   {1126, "PAYLOADFLAGS", Kind::compression},
                                                   {1132, "PLATFORM"},
                                                   {1140, "FILECOLORS", Kind::text, true},
                                                   {1141, "FILECLASS", Kind::text, true},
                                                   {1142, "CLASSDICT"},
                                                   {1143, "FILEDEPENDSX", Kind::text, true},
                                                   {1144, "FILEDEPENDSN", Kind::text, true},
                                                   {1145, "DEPENDSDICT"},
                                                   {1146, "SOURCEPKGID", Kind::build_id},
                                                   {1151, "PRETRANS"},
                                                   {1152, "POSTTRANS"},
                                                   {1153, "PRETRANSPROG"},
                                                   {1154, "POSTTRANSPROG"},
                                                   {5008, "LONGFILESIZES", Kind::digest, true},
                                                   {5009, "LONGSIZE"},
                                                   {5010, "FILECAPS", Kind::content, true},
                                                   {5011, "FILEDIGESTALGO"},
                                                   {5012, "BUGURL"},
                                                   {5034, "VCS"},
                                                   {5046, "RECOMMENDNAME"},
                                                   {5047, "RECOMMENDVERSION"},
                                                   {5048, "RECOMMENDFLAGS"},
                                                   {5049, "SUGGESTNAME"},
                                                   {5050, "SUGGESTVERSION"},
                                                   {5051, "SUGGESTFLAGS"},
                                                   {5052, "SUPPLEMENTNAME"},
                                                   {5053, "SUPPLEMENTVERSION"},
                                                   {5054, "SUPPLEMENTFLAGS"},
                                                   {5055, "ENHANCENAME"},
                                                   {5056, "ENHANCEVERSION"},
                                                   {5057, "ENHANCEFLAGS"},
                                                   {5062, "ENCODING"},
                                                   {5090, "FILESIGNATURES", Kind::signature, true},
                                                   {5092, "PAYLOADDIGEST"},
                                                   {5093, "PAYLOADDIGESTALGO"},
                                                   {5096, "MODULARITYLABEL"},
                                                   {5097, "PAYLOADDIGESTALT"},
                                                   {5099, "SPEC"},
                                                   {5100, "TRANSLATIONURL"},
                                                   {5101, "UPSTREAMRELEASES"},
                                                   {5103, "PREUNTRANS"},
                                                   {5104, "POSTUNTRANS"},
                                                   {5105, "PREUNTRANSPROG"},
                                                   {5106, "POSTUNTRANSPROG"},
                                                   {5112, "PAYLOADSIZE"},
                                                   {5113, "PAYLOADSIZEALT"},
                                                   {5114, "RPMFORMAT"},
                                                   {5115, "FILEMIMEINDEX", Kind::text, true},
                                                   {5116, "MIMEDICT"},
                                                   {5120, "SOURCENEVR"},
                                                   {5121, "PAYLOADSHA512"},
                                                   {5122, "PAYLOADSHA512ALT"},
                                                   {5123, "PAYLOADSHA3_256"},
                                                   {5124, "PAYLOADSHA3_256ALT"}});

constexpr auto signature_tags = std::to_array<Known>({{62, "HEADERSIGNATURES"},
                                                      {267, "DSAHEADER", Kind::signature},
                                                      {268, "RSAHEADER", Kind::signature},
                                                      {269, "SHA1HEADER"},
                                                      {270, "LONGSIGSIZE"},
                                                      {271, "LONGARCHIVESIZE"},
                                                      {273, "SHA256HEADER"},
                                                      {274, "FILESIGNATURES", Kind::signature},
                                                      {275, "FILESIGNATURELENGTH", Kind::signature},
                                                      {276, "VERITYSIGNATURES", Kind::signature},
                                                      {277, "VERITYSIGNATUREALGO", Kind::signature},
                                                      {278, "OPENPGP"},
                                                      {279, "SHA3_256HEADER"},
                                                      {999, "RESERVED"},
                                                      {1000, "SIGSIZE"},
                                                      {1002, "SIGPGP", Kind::signature},
                                                      {1004, "SIGMD5"},
                                                      {1005, "SIGGPG", Kind::signature},
                                                      {1007, "ARCHIVESIZE"},
                                                      {1008, "RESERVEDSPACE"}});

TagMeaning look_up(std::span<const Known> table, std::uint32_t number, std::string_view unknown) {
  const auto found = std::ranges::find(table, number, &Known::number);
  if (found == table.end()) return {fmt::format("{} {}", unknown, number)};
  return {std::string(found->name), found->kind, found->per_file};
}

Tag read_tag(Reader& index, const Bytes& store) {
  Tag tag{.number = index.u32(), .type = index.u32()};
  const std::uint32_t offset = index.u32();
  const std::uint32_t count = index.u32();
  if (tag.type < Tag::character || tag.type > Tag::translations) index.fail("a tag has an unknown type");
  Reader reader(store.from(offset), std::endian::big);
  if (tag.type == Tag::binary) {
    tag.values = {to_hex(reader.text(count))};
  } else {
    const std::size_t width = tag.type <= Tag::int8 ? 1 : std::size_t{1} << (tag.type - Tag::int8);
    for (std::uint32_t i = 0; i < count; ++i)
      tag.values.push_back(tag.type <= Tag::int64 ? std::to_string(reader.number(width))
                                                  : std::string(reader.c_string()));
  }
  tag.stored = reader.since(0);
  return tag;
}

}  // namespace

const std::vector<std::string>& Header::values(std::uint32_t number) const {
  static const std::vector<std::string> none;
  const auto found = std::ranges::find(tags, number, &Tag::number);
  return found == tags.end() ? none : found->values;
}

Header read_header(Reader& reader) {
  constexpr std::uint64_t index_entry_size = 16;
  const std::size_t start = reader.position();
  if (reader.text(4) != "\x8e\xad\xe8\x01") throw BadInput("a header has no signature", start);
  Header header{.reserved = reader.bytes(4)};
  const std::uint32_t count = reader.u32();
  const std::uint32_t store_size = reader.u32();
  Reader index(reader.bytes(count * index_entry_size), std::endian::big);
  header.index = reader.since(start);
  const Bytes store = reader.bytes(store_size);
  header.bytes = reader.since(start);
  for (std::size_t used = 0; !index.at_end();) {
    used += header.tags.emplace_back(read_tag(index, store)).stored.size();
    if (used > store.size()) index.fail("the values of tags overlap");
  }
  return header;
}

Reading tag_reading(const std::string& name) {
  static const Regex script(R"(^((PRE|POST)(IN|UN|(UN)?TRANS)|TRIGGERSCRIPTS?|VERIFYSCRIPT)(PROG)?$)");
  static const Regex loaded(
      R"(^(NAME|VERSION|RELEASE|EPOCH|OS|ARCH|PREFIXES|DIRNAMES|MODULARITYLABEL|PAYLOADFORMAT|)"
      R"((PROVIDE|REQUIRE|CONFLICT|OBSOLETE|RECOMMEND|SUGGEST|SUPPLEMENT|ENHANCE|TRIGGER)(NAME|VERSION))$)");
  static const Regex prose(R"(^(SUMMARY|DESCRIPTION|CHANGELOG(NAME|TEXT))$)");
  static const Regex record(R"(^(PACKAGER|PLATFORM|DISTURL|COOKIE|FILECLASS|CLASSDICT)$)");
  if (script.found_in(name)) return used_as(Use::executed, name, "rpm runs it");
  if (loaded.found_in(name)) return used_as(Use::loaded, name, "rpm chooses and installs packages by it");
  if (prose.found_in(name)) return used_as(Use::prose, name, "it describes the package to people");
  if (record.found_in(name)) return used_as(Use::record, name, "rpmbuild notes it, and rpm only shows it");
  return used_as(Use::setting, name, "it is a tag of the package's header");
}

TagMeaning header_tag(std::uint32_t number) { return look_up(header_tags, number, "tag"); }
TagMeaning signature_tag(std::uint32_t number) { return look_up(signature_tags, number, "signature tag"); }

}  // namespace diffcause::rpm
