#include "formats/entry.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "io/text.h"

namespace diffcause {
namespace {

bool is_device(const EntryStatus& status) { return S_ISCHR(status.mode) || S_ISBLK(status.mode); }

char type_letter(std::uint32_t mode) {
  switch (mode & S_IFMT) {
    case S_IFREG: return '-';
    case S_IFDIR: return 'd';
    case S_IFLNK: return 'l';
    case S_IFCHR: return 'c';
    case S_IFBLK: return 'b';
    case S_IFIFO: return 'p';
    case S_IFSOCK: return 's';
    default: return '?';
  }
}

/// A format string takes several times as long, and an archive can have a hundred thousand lines.
void add_column(std::string& line, std::string_view text, std::size_t width) {
  line.append(1 + width - std::min(width, text.size()), ' ').append(text);
}

void add_owner(std::string& line, const std::string& name, std::uint64_t id) {
  constexpr std::size_t width = 8;
  if (name.empty()) return add_column(line, std::to_string(id), width);
  const std::size_t characters = std::ranges::count_if(name, [](char c) { return (c & 0xc0) != 0x80; });
  line.append(1, ' ').append(name).append(width - std::min(width, characters), ' ');
  add_column(line, '(' + std::to_string(id) + ')', width - 1);
}

std::string modification_time(const EntryStatus& status) {
  const std::string microseconds = std::to_string(status.mtime_nanoseconds / 1000);
  constexpr std::string_view zeros = ".000000";
  return utc_time(status.mtime)
      .append(zeros.substr(0, zeros.size() - std::min(microseconds.size(), zeros.size() - 1)))
      .append(microseconds);
}

std::string listing_line(const std::string& name, const EntryStatus& status) {
  constexpr std::size_t usual_size_before_name = 88;
  std::string line = mode_string(status.mode);
  line.reserve(usual_size_before_name + name.size());
  if (status.is_hard_link) line.front() = 'h';
  add_column(line, std::to_string(status.links), 3);
  add_owner(line, status.user, status.uid);
  add_owner(line, status.group, status.gid);
  add_column(line,
             is_device(status) ? fmt::format("{:>3},{:>3}", status.device_major, status.device_minor)
                               : std::to_string(status.size),
             8);
  add_column(line, modification_time(status), 0);
  add_column(line, name, 0);
  if (S_ISLNK(status.mode) && !status.is_hard_link) line += " -> " + status.target;
  return as_one_line(std::move(line));
}

}  // namespace

std::string mode_string(std::uint32_t mode) {
  std::string text = type_letter(mode) + std::string("rwxrwxrwx");
  for (unsigned bit = 0; bit < 9; ++bit) {
    if ((mode >> bit & 1U) == 0) text[9 - bit] = '-';
  }
  if ((mode & S_ISUID) != 0) text[3] = text[3] == 'x' ? 's' : 'S';
  if ((mode & S_ISGID) != 0) text[6] = text[6] == 'x' ? 's' : 'S';
  if ((mode & S_ISVTX) != 0) text[9] = text[9] == 'x' ? 't' : 'T';
  return text;
}

Member entry_member(std::string name, const EntryStatus& status) {
  Member member;
  member.listing = listing_line(name, status);
  member.name = std::move(name);
  member.access = {status.mode, {status.uid, status.user}, {status.gid, status.group}};
  member.link_target = status.target;
  const auto describe = [&member](Member::Type type, std::string lines) {
    member.type = type;
    member.bytes = Bytes(std::move(lines));
  };
  if (status.is_hard_link) {
    describe(Member::Type::hard_link, "hard link to: " + status.target + "\n");
  } else if (S_ISLNK(status.mode)) {
    describe(Member::Type::symlink, "destination: " + status.target + "\n");
  } else if (is_device(status)) {
    describe(Member::Type::device,
             fmt::format("device:{}\nmajor: {}\nminor: {}\n", S_ISCHR(status.mode) ? "character" : "block",
                         status.device_major, status.device_minor));
  } else if (S_ISFIFO(status.mode) || S_ISSOCK(status.mode)) {
    describe(Member::Type::pipe, S_ISFIFO(status.mode) ? "named pipe (FIFO)\n" : "UNIX domain socket\n");
  } else if (S_ISDIR(status.mode)) {
    member.type = Member::Type::directory;
  }
  return member;
}

Fields status_fields(const EntryStatus& status) {
  const auto owner = [](const std::string& name, std::uint64_t id) {
    return name.empty() ? std::to_string(id) : fmt::format(FMT_COMPILE("{} ({})"), name, id);
  };
  return {
      // The listing has no letters for higher bits, or for unknown types.
      {Kind::mode, "mode", fmt::format(FMT_COMPILE("{:o}"), status.mode),
       status.mode <= UINT16_MAX && type_letter(status.mode) != '?'},
      {Kind::owner, "user", owner(status.user, status.uid), true},
      {Kind::owner, "group", owner(status.group, status.gid), true},
      {Kind::size, "size", std::to_string(status.size), !is_device(status)},
      {Kind::serialization, "links", std::to_string(status.links), true},
      {Kind::member_time, "mtime", modification_time(status), true},
      {Kind::member_time, "mtime, nanoseconds", std::to_string(status.mtime_nanoseconds % 1000)},
  };
}

void mark_never_unpacked(Member& member) {
  member.access.reset();
  member.fields = [stored = std::move(member.fields)] {
    Fields fields = stored();
    for (Field& field : fields) {
      const bool is_plain = field.kind == Kind::mode && (parse_unsigned(field.value, 8).value_or(0) & 07002U) == 0;
      if (is_plain) field.kind = Kind::umask;
      if (field.kind == Kind::owner) field.kind = Kind::builder;
    }
    return fields;
  };
}

View listing_view(std::string title, std::shared_ptr<const std::string> lines) {
  return {.title = std::move(title),
          .kind = Kind::echo,
          .text = [lines = std::move(lines)] { return *lines; },
          .lists_members = true};
}

View file_list_view(const std::vector<Member>& members) {
  auto lines = std::make_shared<std::string>();
  for (const Member& member : members) lines->append(member.listing).push_back('\n');
  return listing_view("file list", std::move(lines));
}

}  // namespace diffcause
