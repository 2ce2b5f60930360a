#include "compare/code/read_strings.h"

#include <algorithm>

#include "compare/code/find_functions.h"
#include "compare/code/string_uses.h"
#include "io/errors.h"
#include "io/tasks.h"
#include "io/text.h"

namespace diffcause {
namespace {

void read_side(Binary& binary, std::vector<Difference>& nodes, std::optional<std::string> Change::* value,
               Site Sides<Site>::* side, const std::set<std::uint64_t>& sized, Effort effort,
               const Deadline& deadline) {
  std::vector<Site*> sites;
  std::vector<Range> ranges;
  for (Difference& node : nodes) {
    for (Change& change : node.changes) {
      Site& site = change.sites.*side;
      if (change.kind != Kind::text || site.unit != Site::Unit::byte) continue;
      sites.push_back(&site);
      ranges.push_back({site.position, site.position + (change.*value)->size()});
    }
  }
  const StringUses uses(binary, ranges, sized, effort, deadline);
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i]->reading = uses.reading(ranges[i]);
}

/// The addresses of each run between two common NULs in which the sections differ.
void add_differing(const LoadedSection& section, std::string_view other, std::vector<Range>& ranges) {
  const std::string_view bytes = section.bytes.view();
  const auto is_boundary = [&](std::size_t at) { return bytes[at] == '\0' && other[at] == '\0'; };
  for (std::size_t end = common_prefix_size(bytes, other); end < bytes.size();
       end += common_prefix_size(bytes.substr(end), other.substr(end))) {
    const std::size_t begin = end;
    std::size_t last = begin;
    for (; end < bytes.size() && !is_boundary(end); ++end) last = bytes[end] != other[end] ? end : last;
    ranges.push_back({section.address + begin, section.address + last + 1});
  }
}

/// The address at which a dump starts. An object file's dumps all count from 0, so its bytes tell.
std::uint64_t address_of(const View& view, const std::map<const char*, std::uint64_t>& starts) {
  const auto found = starts.find(view.covers.front().view().data());
  return found != starts.end() ? found->second : view.dump().address;
}

/// No code can make a whole section graver than it is if the loader acts on it, so no code need be read for it.
const KnownUse* loader_use(const Program& program, std::uint64_t address, std::uint64_t size) {
  const auto found = std::ranges::find_if(program.known_uses, [&](const KnownUse& known) {
    return known.use >= Use::loaded && known.address == address && known.size == size;
  });
  return found != program.known_uses.end() ? &*found : nullptr;
}

/// Of the strings that differ from `other`. Null if there are none, or if the program is too damaged to tell, which
/// leaves the uses unknown.
std::shared_ptr<const StringUses> find_uses(const Program& program, const Program& other, const Deadline& deadline) {
  std::vector<Range> ranges;
  for (std::size_t i = 0; i < std::min(program.sections.size(), other.sections.size()); ++i) {
    const LoadedSection& section = program.sections[i];
    if (section.role == LoadedSection::Role::data && section.bytes.size() == other.sections[i].bytes.size() &&
        loader_use(program, section.address, section.size) == nullptr)
      add_differing(section, other.sections[i].bytes.view(), ranges);
  }
  if (ranges.empty()) return nullptr;
  try {
    Binary binary(program, Extent::addresses);
    if (can_scan(program.machine)) {
      // Stubs are read for their names, and code without an outline for where its functions start.
      outline_functions(binary);
      scan_functions(
          binary, [](const Function& function) { return function.is_stub || function.is_open_ended; }, deadline);
    }
    return std::make_shared<const StringUses>(binary, ranges, std::set<std::uint64_t>(), Effort::full, deadline);
  } catch (const BadInput&) {
    return nullptr;
  }
}

void tell_dumps(const Program& program, const std::shared_ptr<const StringUses>& uses, std::vector<View>& views) {
  std::map<const char*, std::uint64_t> starts;
  for (const LoadedSection& section : program.sections) {
    if (section.role == LoadedSection::Role::data) starts.emplace(section.bytes.view().data(), section.address);
  }
  for (View& view : views) {
    if (!view.dump || !view.by_address || view.kind != Kind::text || view.covers.empty()) continue;
    const std::uint64_t address = address_of(view, starts);
    if (const KnownUse* known = loader_use(program, address, view.covers.front().size())) {
      view.read = [reading = used_as(known->use, "", known->witness)](std::string_view, std::span<const Range> parts) {
        return std::vector(parts.size(), reading);
      };
      continue;
    }
    if (!uses) continue;
    view.read = [uses, address](std::string_view, std::span<const Range> parts) {
      std::vector<Reading> readings;
      for (const Range& part : parts) readings.push_back(uses->reading({address + part.begin, address + part.end}));
      return readings;
    };
  }
}

}  // namespace

void read_changed_strings(Sides<Binary*> binaries, const std::vector<ChangedPiece>& pieces,
                          std::vector<Difference>& nodes, Effort effort, const Deadline& deadline) {
  Sides<std::set<std::uint64_t>> sized;
  for (const ChangedPiece& piece : pieces) {
    if (piece.form != ChangedPiece::Form::sized_string) continue;
    sized.left.insert(piece.address.left);
    sized.right.insert(piece.address.right);
  }
  run_both(
      [&] { read_side(*binaries.left, nodes, &Change::left, &Sides<Site>::left, sized.left, effort, deadline); },
      [&] { read_side(*binaries.right, nodes, &Change::right, &Sides<Site>::right, sized.right, effort, deadline); });
}

void prepare_dumps(Sides<const Program*> programs, Sides<std::vector<View>*> views, bool only_letters_differ,
                   const Deadline& deadline) {
  Sides<std::shared_ptr<const StringUses>> uses;
  const auto find_left = [&] { uses.left = find_uses(*programs.left, *programs.right, deadline); };
  const auto find_right = [&] { uses.right = find_uses(*programs.right, *programs.left, deadline); };
  if (only_letters_differ) {
    // Whatever else could tell the two apart, such as a symbol or a relocation, is a change of its own.
    find_left();
    if (uses.left && uses.left->hold_for(*programs.left, *programs.right)) uses.right = uses.left;
    if (!uses.right) find_right();
  } else {
    run_both(find_left, find_right);
  }
  tell_dumps(*programs.left, uses.left, *views.left);
  tell_dumps(*programs.right, uses.right, *views.right);
}

}  // namespace diffcause
