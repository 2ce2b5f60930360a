#pragma once

// A format describes one file: as views, which render lines, and as members, which are compared in turn.
// It never sees the other side. Whatever bytes it leaves unclaimed are compared as `other bytes`.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/member.h"
#include "formats/view.h"
#include "io/stream.h"

namespace diffcause {

struct Program;

/// A file around the one being described.
struct Ancestor {
  std::string_view format;  ///< its id
  std::string name;
};

struct File {
  std::string name;
  /// All of it; for a format with `describe_stream`, perhaps only the first 64 KiB.
  Bytes bytes;
  Workspace& workspace;
  std::vector<Ancestor> ancestors;  ///< outermost first
  std::filesystem::path path;       ///< where it is, if it is a file on disk
  /// What libmagic takes it for, once the format for text has asked.
  mutable std::string encoding;
};

/// Bytes of a stream that nothing claims.
struct Leftover {
  std::uint64_t offset = 0;
  Bytes bytes;
};

/// Members whose order among each other has a meaning.
struct Rivals {
  std::vector<std::size_t> members;  ///< by their places in the container, in rising order
  Objection objection;
};

/// How the consumer of a container treats its members.
struct Unpacking {
  bool needs_folders_first = false;  ///< it does not make a folder that it has not met yet
  bool keeps_owners = false;         ///< it installs them with their stated owners, whoever runs it
  /// Besides those that land on one path. Called only if the order differs.
  std::function<std::vector<Rivals>()> rivals;
};

/// What a format says about a file. If the format throws, what it has added so far is kept.
struct Description {
  std::vector<View> views;
  std::vector<Member> members;
  /// Yields further members, for a format that meets them as it reads. The views are rendered after the last one.
  std::function<std::optional<Member>()> next_member;
  /// May be set beside that. It reads a chunk of the next member if that is large, and tells whether more is to be
  /// read. Once it has said so, it must be called again before `next_member` is.
  std::function<bool()> read_on;
  /// Called once the members are compared, to add what could not be known before they were read.
  std::function<void(Description&)> conclude;

  /// The machine code in the file, and what it refers to.
  std::function<std::shared_ptr<const Program>()> program;

  /// Bytes accounted for besides the views' `covers`, the members' `header`, and the `bytes` of members without `open`.
  std::vector<Bytes> claimed;
  std::vector<Leftover> leftovers;

  std::vector<std::string> comments;
  /// What was wrong with the file, where the format could read on.
  std::vector<std::string> damage;

  Unpacking unpacking;
};

using Describe = void (*)(const File&, Description&);

struct Format {
  enum class Shape {
    single,   ///< compared only with its own format
    archive,  ///< compared member by member with any other archive
    wrapper,  ///< holds one payload, as a compressor does
  };

  std::string_view id;    ///< short and stable, such as `tar`
  std::string_view name;  ///< for people; diffoscope's name, where it has one
  Shape shape = Shape::single;
  bool runs_programs = false;

  /// Goes by content. It is asked about every file that differs, so it must be quick, and must not throw.
  bool (*recognises)(const File&) = nullptr;
  /// Both throw BadInput. A format that can be read forward has only the second, and so is never held whole.
  Describe describe = nullptr;
  void (*describe_stream)(const File&, StreamReader&, Description&) = nullptr;
  /// Whether a file that it recognises has only a weak signature, which gives way to a strong one of another format.
  bool (*is_guess)(const File&) = nullptr;
};

}  // namespace diffcause
