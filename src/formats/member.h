#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/view.h"
#include "io/digest.h"
#include "io/stream.h"
#include "model/access.h"

namespace diffcause {

struct Description;
class SharedBlocks;

/// The digests that a container records about a member. They are recomputed wherever the two sides differ.
struct RecordedDigests {
  std::vector<DigestAlgorithm> of_itself;
  std::vector<DigestAlgorithm> of_payload;  ///< if it is compressed
  std::vector<DigestAlgorithm> of_members;  ///< if it is an archive, compressed or not
  bool may_be_quoted = true;                ///< a text beside it may hold its length or SHA-256
};

/// Something inside a file or directory that is paired with its like on the other side, and compared in turn.
struct Member {
  enum class Type {
    file,
    directory,
    symlink,
    hard_link,
    device,
    pipe,     ///< a FIFO or a socket
    payload,  ///< the one content of a wrapper such as gzip; its name is made up, and means nothing
    part,     ///< no file at all, but a method, a function or the like; it has `describe`
    entry,    ///< has a header and a line in the listing, but no content to compare
  };

  std::string name;
  Type type = Type::file;
  std::string key;    ///< what it pairs by, if not its name; a change of name is then for `fields` to report
  std::string title;  ///< what the report calls it, if not its name

  /// The content. Of a link, device or pipe, the lines that describe it. With `open`, whatever the content is decoded
  /// from, if that is at hand: members that name the same `encoding` and have equal `bytes` are not opened.
  Bytes bytes;
  /// Makes the content, if it is not simply `bytes`. The format must then claim the stored bytes itself.
  std::function<std::unique_ptr<Stream>()> open;
  /// The same, for content whose `bytes` may have blocks in common with its partner's.
  std::function<std::unique_ptr<Stream>(std::shared_ptr<SharedBlocks>)> open_sharing;
  std::string encoding;
  /// Tells how the content was packed. Called only when it has turned out equal on both sides.
  std::function<Fields()> packing;
  /// Takes the place of recognising the content.
  std::function<void(Description&)> describe;

  /// Its line of the container's listing.
  std::string listing;
  /// The bytes of its headers and padding, and all that they say. If the former are equal, the latter are not asked
  /// for. Any change in `header` must change a field.
  std::vector<Bytes> header;
  std::function<Fields()> fields;

  RecordedDigests digests;

  /// Where it is, if it is a file on disk.
  std::filesystem::path path;
  /// Views of its metadata, which follow its other children.
  std::vector<View> metadata;

  /// What its fields of Kind::mode and Kind::owner say. Without it, any change in those is real.
  std::optional<Access> access;
  std::string link_target;
  /// What it means that only one side has it, if not Kind::presence.
  std::function<Kind()> presence;
};

}  // namespace diffcause
