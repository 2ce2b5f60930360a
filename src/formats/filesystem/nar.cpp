// A Nix archive is a tree written as a run of strings, each a length and bytes padded to 8. It has no times or owners,
// and only one spelling of any tree, so whatever parses is told in full by its members.

#include <sys/stat.h>

#include <utility>

#include "formats/filesystem/formats.h"
#include "formats/filesystem/image.h"
#include "io/errors.h"
#include "io/reader.h"

namespace diffcause::nar {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view signature = "\15\0\0\0\0\0\0\0nix-archive-1\0\0\0"sv;
constexpr std::size_t longest_word = 4096;

class ArchiveReader {
 public:
  ArchiveReader(StreamReader& input, Description& out) : input_(input), out_(out) {
    out.views.push_back(listing_view("file list", listing_));
    input.take(signature.size());
  }

  std::optional<Member> next() {
    const std::uint64_t start = input_.position();
    consumed_.clear();
    try {
      if (const std::optional<std::string> path = next_path()) {
        Member member = read_node(*path);
        listing_->append(member.listing).push_back('\n');
        return member;
      }
    } catch (const BadInput& error) {
      out_.damage.emplace_back(error.what());
      std::uint64_t offset = start;
      for (const Bytes& part : consumed_) out_.leftovers.push_back({std::exchange(offset, offset + part.size()), part});
    }
    out_.leftovers.push_back({input_.position(), input_.take_rest()});
    return std::nullopt;
  }

 private:
  Bytes take(std::uint64_t count) {
    consumed_.push_back(input_.take(count));
    if (consumed_.back().size() < count) throw BadInput("the archive is cut short", input_.position());
    return consumed_.back();
  }

  Bytes read_string(std::uint64_t limit) {
    const std::uint64_t size = Reader(take(8)).u64();
    if (size > limit) throw BadInput("a string is too long", input_.position());
    Bytes bytes = take(size);
    if (!take(align_up(size, 8) - size).all_zero()) throw BadInput("padding is not zero", input_.position());
    return bytes;
  }
  std::string word() { return std::string(read_string(longest_word).view()); }
  void require(bool holds) const {
    if (!holds) throw BadInput("an unexpected word ends", input_.position());
  }
  void expect(std::initializer_list<std::string_view> words) {
    for (const std::string_view expected : words) require(word() == expected);
  }

  std::optional<std::string> next_path() {
    if (!std::exchange(started_, true)) return "/";
    while (!directories_.empty()) {
      const std::string first = word();
      if (first == "entry") {
        expect({"(", "name"});
        std::string path = image::child_path(directories_.back(), word());
        expect({"node"});
        return path;
      }
      require(first == ")");
      directories_.pop_back();
      if (!directories_.empty()) expect({")"});
    }
    return std::nullopt;
  }

  Member read_node(const std::string& path) {
    expect({"(", "type"});
    const std::string type = word();
    if (type == "directory") {
      directories_.push_back(path);
      return image::make_member(path, {.mode = S_IFDIR | 0555});
    }
    Member member = type == "symlink" ? read_symlink(path) : read_file(path, type);
    expect({")"});
    if (!directories_.empty()) expect({")"});
    return member;
  }

  Member read_symlink(const std::string& path) {
    expect({"target"});
    return image::make_member(path, {.mode = S_IFLNK | 0777, .target = word()});
  }

  Member read_file(const std::string& path, const std::string& type) {
    require(type == "regular");
    const std::string first = word();
    const bool executable = first == "executable";
    require(executable || first == "contents");
    if (executable) expect({"", "contents"});
    const Bytes content = read_string(INT64_MAX);
    Member member = image::make_member(path, {.mode = S_IFREG | (executable ? 0555U : 0444U), .size = content.size()});
    member.bytes = content;
    return member;
  }

  StreamReader& input_;
  Description& out_;
  std::shared_ptr<std::string> listing_ = std::make_shared<std::string>();
  std::vector<std::string> directories_;
  std::vector<Bytes> consumed_;  ///< since the last member
  bool started_ = false;
};

void describe(const File& /*file*/, StreamReader& input, Description& out) {
  out.next_member = [reader = ArchiveReader(input, out)]() mutable { return reader.next(); };
}

}  // namespace
}  // namespace diffcause::nar

const diffcause::Format diffcause::nar_format = {
    .id = "nar",
    .name = "Nix archives (.nar)",
    .shape = Format::Shape::archive,
    .recognises = [](const File& file) { return file.bytes.starts_with(nar::signature); },
    .describe_stream = nar::describe};
