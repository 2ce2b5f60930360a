#pragma once

// What the parts of the reader of RPM packages share.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/archive/rpm_header.h"
#include "formats/entry.h"
#include "formats/format.h"

namespace diffcause::rpm {

/// Of a folder or a class, which many files can refer to.
constexpr std::size_t longest_shared_text = 512;

namespace tag {
constexpr std::uint32_t region = 63;
constexpr std::uint32_t build_time = 1006;
constexpr std::uint32_t size = 1009;
constexpr std::uint32_t file_sizes = 1028;
constexpr std::uint32_t file_modes = 1030;
constexpr std::uint32_t file_device_numbers = 1033;
constexpr std::uint32_t file_mtimes = 1034;
constexpr std::uint32_t link_targets = 1036;
constexpr std::uint32_t file_flags = 1037;
constexpr std::uint32_t file_users = 1039;
constexpr std::uint32_t file_groups = 1040;
constexpr std::uint32_t require_flags = 1048;
constexpr std::uint32_t require_names = 1049;
constexpr std::uint32_t require_versions = 1050;
constexpr std::uint32_t cookie = 1094;
constexpr std::uint32_t devices = 1095;
constexpr std::uint32_t inodes = 1096;
constexpr std::uint32_t folder_indexes = 1116;
constexpr std::uint32_t base_names = 1117;
constexpr std::uint32_t folders = 1118;
constexpr std::uint32_t payload_compressor = 1125;
constexpr std::uint32_t class_indexes = 1141;
constexpr std::uint32_t class_names = 1142;
constexpr std::uint32_t long_file_sizes = 5008;
constexpr std::uint32_t long_size = 5009;
constexpr std::uint32_t file_digest_algorithm = 5011;
constexpr std::uint32_t payload_digest_algorithm = 5093;
constexpr std::uint32_t type_indexes = 5115;
constexpr std::uint32_t type_names = 5116;
}  // namespace tag

struct Package {
  Bytes lead;
  Header signature;
  Header header;
  Bytes signed_part;  ///< the header and the payload
  Bytes payload;
};

/// Empty or zero for an index beyond the values.
std::string_view text_at(const std::vector<std::string>& values, std::size_t index);
std::uint64_t number_at(const std::vector<std::string>& values, std::size_t index);
std::string time_text(std::string_view seconds);

struct PackedFile {
  std::string path;
  EntryStatus status;
  std::uint32_t inode = 0;
  /// Of the hard links to it, the one that comes last in the header. The payload has the content only there.
  std::size_t last_link = 0;
};

std::vector<PackedFile> packed_files(const Header& header);
/// Hard links count once, and folders not at all.
std::uint64_t installed_size(const Header& header);
/// If the tag is a list of texts that the files refer to by number, the tag with those numbers.
std::optional<std::uint32_t> indexes_into(std::uint32_t list);

/// What the header says of a file is a member without content, so that a file that comes or goes is only that.
/// Numbers that shift when one does are put as what they stand for.
std::vector<Member> file_members(const Header& header);

/// Adds the member `content`, and a view of the tags that are computed from it.
void describe_payload(const std::shared_ptr<const Package>& package, Workspace& workspace, Description& out);
/// Whether that view has this tag.
bool is_payload_digest(const TagMeaning& meaning);

}  // namespace diffcause::rpm
