// Takes the resources out of a program, of whatever format.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "formats/code/program.h"
#include "formats/qt/qt.h"
#include "formats/qt/resources.h"
#include "io/errors.h"
#include "io/reader.h"

namespace diffcause::qt {
namespace {

/// A section of constants, and where else its bytes are.
struct Place {
  std::size_t section = 0;
  View* dump = nullptr;
  std::size_t offset_in_dump = 0;
};

/// The dumps of an object file all start at address 0, and are known by their bytes. One of PE may hold several
/// sections.
std::vector<Place> places_of_constants(const Program& program, std::vector<View>& views) {
  std::map<const char*, View*> by_bytes;
  std::map<std::uint64_t, View*, std::greater<>> by_address;
  for (View& view : views) {
    if (!view.by_address || view.kind != Kind::text || !view.dump || view.text || view.covers.size() != 1) continue;
    by_bytes.emplace(view.covers.front().view().data(), &view);
    by_address.emplace(view.dump().address, &view);
  }
  std::vector<Place> places;
  for (std::size_t i = 0; i < program.sections.size(); ++i) {
    const LoadedSection& section = program.sections[i];
    if (!section.holds_constants()) continue;
    Place place{i};
    if (const auto same = by_bytes.find(section.bytes.view().data()); same != by_bytes.end()) {
      place.dump = same->second;
    } else if (const auto around = by_address.lower_bound(section.address); around != by_address.end()) {
      place = {i, around->second, section.address - around->first};
    }
    if (place.dump != nullptr && place.dump->covers.front().clamp(place.offset_in_dump, section.size) == section.bytes)
      places.push_back(place);
  }
  return places;
}

/// The constants of a program, end to end. With -fdata-sections, each array of an object file has its own section.
class Constants {
 public:
  Constants(std::shared_ptr<const Program> program, std::vector<View>& views) : program_(std::move(program)) {
    constexpr std::size_t usual_alignment = 16;
    std::string joined;
    for (const Place& place : places_of_constants(*program_, views)) {
      const LoadedSection& section = program_->sections[place.section];
      joined.resize(align_up(joined.size(), usual_alignment) + section.address % usual_alignment);
      places_.emplace(joined.size(), place);
      joined += section.bytes.view();
    }
    bytes_ = Bytes(std::move(joined));
  }

  [[nodiscard]] const Bytes& bytes() const { return bytes_; }

  [[nodiscard]] bool lies_in_one_section(const Bytes& array) const {
    const auto [place, offset] = locate(array);
    return place != nullptr && offset + array.size() <= program_->sections[place->section].size;
  }

  void blank(const Bytes& array, std::string name) {
    const auto [place, offset] = locate(array);
    const LoadedSection& section = program_->sections[place->section];
    std::string& dump = dumps_.try_emplace(place->dump, place->dump->covers.front().view()).first->second;
    dump.replace(place->offset_in_dump + offset, array.size(), array.size(), '\0');
    blanks_.push_back({.name = std::move(name),
                       .type = Landmark::Type::data,
                       .address = section.address + offset,
                       .size = array.size(),
                       .is_blank = true});
  }

  /// Puts the blanked bytes into the description.
  void finish(Description& description) {
    if (blanks_.empty()) return;
    auto program = std::make_shared<Program>(*program_);
    for (auto& [view, bytes] : dumps_) replace_bytes(*view, Bytes(std::move(bytes)), description);
    for (const auto& [start, place] : places_) {
      LoadedSection& section = program->sections[place.section];
      section.bytes = place.dump->covers.front().slice(place.offset_in_dump, section.size);
    }
    std::ranges::sort(blanks_, {}, &Landmark::address);
    program->details = [original = program_, blanks = blanks_](Extent) { return details_with(blanks, *original); };
    description.program = [program] { return program; };
  }

 private:
  static void replace_bytes(View& view, const Bytes& bytes, Description& description) {
    description.claimed.push_back(std::exchange(view.covers.front(), bytes));
    Dump dump = view.dump();
    dump.bytes = bytes;
    view.dump = [dump] { return dump; };
  }

  static ProgramDetails details_with(const std::vector<Landmark>& blanks, const Program& original) {
    ProgramDetails details = original.details(Extent::everything);
    details.landmarks.insert(details.landmarks.end(), blanks.begin(), blanks.end());
    // In a program at a fixed address, a picture can look like a pointer.
    std::erase_if(details.fixups, [&](const Fixup& fixup) {
      const auto after = std::ranges::lower_bound(blanks, fixup.address + fixup.size, {}, &Landmark::address);
      return original.is_fixed && fixup.size != 0 && fixup.symbol.empty() && after != blanks.begin() &&
             fixup.address < std::prev(after)->address + std::prev(after)->size;
    });
    return details;
  }

  [[nodiscard]] std::pair<const Place*, std::size_t> locate(const Bytes& array) const {
    const std::size_t start = bytes_.offset_of(array).value_or(0);
    const auto found = places_.lower_bound(start);
    if (found == places_.end()) return {nullptr, 0};
    return {&found->second, start - found->first};
  }

  std::shared_ptr<const Program> program_;
  Bytes bytes_;
  std::map<std::size_t, Place, std::greater<>> places_;  ///< by where they start in `bytes_`
  std::map<View*, std::string> dumps_;                   ///< those with blanks
  std::vector<Landmark> blanks_;
};

}  // namespace

void describe_embedded_resources(Workspace& workspace, Description& description) {
  std::shared_ptr<const Program> program = description.program ? description.program() : nullptr;
  if (!program) return;
  description.program = [program] { return program; };
  if (std::ranges::none_of(program->sections, [](const LoadedSection& section) {
        return section.holds_constants() && may_hold_resources(section.bytes);
      }))
    return;

  Constants constants(program, description.views);
  // Kept apart for now, since the constants point into the views.
  Description found;
  std::size_t count = 0;
  for (Resources& resources : find_resources(constants.bytes())) {
    if (!constants.lies_in_one_section(resources.tree.bytes) || !constants.lies_in_one_section(resources.names))
      continue;
    if (resources.data && !constants.lies_in_one_section(*resources.data)) resources.data.reset();
    try {
      describe_resources(resources, workspace, found);
    } catch (const BadInput& error) {
      description.comments.push_back(fmt::format("Some Qt resources are compared as bytes: {}.", error.what()));
      break;
    }
    ++count;
    constants.blank(resources.tree.bytes, fmt::format("tree {} of Qt resources", count));
    constants.blank(resources.names, fmt::format("names {} of Qt resources", count));
    if (resources.data) constants.blank(*resources.data, fmt::format("data {} of Qt resources", count));
  }
  constants.finish(description);
  std::ranges::move(found.views, std::back_inserter(description.views));
  std::ranges::move(found.members, std::back_inserter(description.members));
}

}  // namespace diffcause::qt
