#pragma once

// What the readers of file system images share. Each one shows its superblock as fields and its files as members,
// sums up the tables that only say where things are in a `layout` view, and leaves unallocated space to `other bytes`.
//
// The digests in `layout` count as following from any other change. So a reader must account for every byte of those
// tables in another way too: show it as a field, check it against what it repeats, or show it as unread.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/entry.h"
#include "formats/format.h"

namespace diffcause::image {

/// One field of a structure of fixed layout.
struct Slot {
  enum class Style { number, time, text, hex };

  std::string_view name;
  std::size_t offset = 0;
  std::size_t size = 0;
  Kind kind = Kind::content;
  Style style = Style::number;  ///< numbers and times are little-endian
  /// Systems look for the volume by this value, so another one is not known to be harmless.
  bool identifies = false;
};

/// A field for each slot, and one of Kind::content for each row of other bytes that are not all zero.
/// Text that identifies nothing is taken for a record.
Fields read_slots(const Bytes& structure, std::span<const Slot> slots);

/// The bytes of `structure` outside the ranges `known` that are not zero, each after its offset.
std::string unread_bytes(const Bytes& structure, std::initializer_list<Range> known);

/// Adds a field of Kind::content, unless `value` is empty.
void note(Fields& fields, std::string name, std::string value);

/// A little-endian number.
std::uint64_t number_at(const Bytes& bytes, std::uint64_t offset, std::size_t width);

/// Seconds since 1970 of a date and time in UTC. Values out of range carry over.
std::int64_t civil_time(int year, int month, int day, int hour, int minute, int second);

/// A view of fields that hold all that `covers` say.
View fields_view(std::string title, Fields fields, std::vector<Bytes> covers = {});

/// Structures that only locate what is itself compared.
struct Table {
  std::string name;
  std::vector<Bytes> parts;
};

/// Claims the tables, and shows a fingerprint of each.
View layout_view(std::vector<Table> tables);

/// The stretches of `whole` outside `used` that are not all zero, in hexadecimal, one on each line.
std::string unused_text(const Bytes& whole, const std::vector<Bytes>& used);

/// `parent/name`. Throws BadInput if that is too long, or `name` could pose as several.
std::string child_path(const std::string& parent, std::string_view name);

/// A member with the fields of `status`, and `further` ones.
Member make_member(std::string name, const EntryStatus& status, const Fields& further = {});

/// A further name of the file that was first met as `target`.
Member hard_link(std::string name, std::string target, EntryStatus status);

/// Takes a device number as Linux stores it in 32 bits.
void set_device(EntryStatus& status, std::uint64_t number);

/// A run of a file's content: stored bytes, and then a hole.
struct Extent {
  Bytes stored;
  std::uint64_t zeros = 0;
};

/// Adds a range of `whole` to `runs`, as part of the last one if it follows that.
void append_run(std::vector<Extent>& runs, const Bytes& whole, std::uint64_t start, std::uint64_t size);

/// Gives a member its content, and claims the bytes of that.
void set_content(Member& member, std::vector<Extent> extents, Description& out);

/// An image that is shorter than it says is damaged, even if only zeros are missing.
void check_length(const Bytes& image, std::uint64_t stated_size, Description& out);

/// Checks the length of a volume, and keeps free space at its end from counting as trailing data.
void claim_free_end(const Bytes& image, std::uint64_t volume_size, Description& out);

}  // namespace diffcause::image
