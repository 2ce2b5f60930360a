// PDF: numbered objects, some of them with a stream of data; cross-references that give their offsets; and a trailer
// that names the root. Objects may be packed into object streams, and a change may be appended as a further revision.
//
// libqpdf finds, parses and decrypts the objects. It gets the file from memory, repairs nothing, and keeps its warnings
// to itself. This file holds what it finds against the layout of the bytes; graph.h tells how the objects are shown.

#include <fmt/format.h>

#include <algorithm>

#include "formats/data/common.h"
#include "formats/document/pdf/graph.h"
#include "formats/document/pdf/layout.h"
#include "formats/document/pdf/lexer.h"
#include "formats/format.h"
#include "io/plugin.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause::pdf {
namespace {

/// The library decodes these without a limit, and follows their references by recursion.
void check_container(const StoredObject& object) {
  static const Regex plain_filter(R"(^(?:\[\s*)?(?:/FlateDecode)?(?:\s*\])?$)");
  const auto is_direct = [&object](const char* key) { return !object.entry(key).ends_with('R'); };
  if (!plain_filter.found_in(object.entry("/Filter")) || !is_direct("/N") || !is_direct("/First") ||
      !is_direct("/DecodeParms"))
    throw BadInput("a stream of objects or cross-references is packed in an unusual way", object.whole.offset());
}

class Document {
 public:
  Document(const File& file, const Layout& layout)
      : layout_(layout),
        bytes_(file.bytes.slice(0, layout.last_revision.end)),
        source_{file.workspace, Allowance(bytes_), [this](Object stream) { return data_of(stream); }} {}

  void describe(Description& out) {
    check_layout();
    pdf_.setSuppressWarnings(true);
    pdf_.setAttemptRecovery(false);
    const std::string_view file = bytes_.view();
    pdf_.processMemoryFile("", file.data(), file.size());
    find_objects();
    for (const auto& [offset, object] : layout_.objects) {
      if (offset >= layout_.last_revision.begin) account_for(offset, object);
    }
    std::vector<Object> candidates;
    for (const auto& [number, place] : places_) {
      if (!of_storage_.contains(number.getObj())) candidates.push_back(pdf_.getObject(number));
    }
    // Lengths are among them, and must first be met in their streams.
    std::ranges::stable_partition(candidates, is_compound);
    Typefaces typefaces(source_);
    describe_graph(walk_graph(pdf_.getTrailer(), candidates, typefaces, source_), typefaces, source_, out);
    add_warnings(out);
    add_remarks(out);
  }

 private:
  void add(Kind kind, std::string name, std::string value) {
    storage_.push_back({kind, std::move(name), std::move(value)});
  }

  [[nodiscard]] bool is_container(const StoredObject& object) const {
    return object.stream && (object.entry("/Type") == "/ObjStm" || in_chain_.contains(object.whole.offset()));
  }

  void add_unused(std::string name, std::string_view text) {
    constexpr std::size_t longest_shown = 1000;
    remarks_.unused.push_back(
        {Kind::content, std::move(name),
         text.size() <= longest_shown ? escape_bytes(text) : fingerprint(Bytes(std::string(text)))});
  }

  void check_layout() {
    for (std::vector<std::size_t> open{layout_.last_trailer}; !open.empty();) {
      const std::size_t offset = open.back();
      open.pop_back();
      const auto trailer = layout_.trailers.find(offset);
      if (trailer == layout_.trailers.end()) throw BadInput("there are no cross-references", offset);
      if (!in_chain_.insert(offset).second) continue;
      for (const auto& [key, value] : trailer->second) {
        if (key == "/Prev" || key == "/XRefStm") open.push_back(skip_blanks(bytes_, parse_unsigned(value).value_or(0)));
        // A linearized file has a second trailer, which may repeat the first.
        const Entries& last = layout_.trailers.at(layout_.last_trailer);
        const bool repeats = last.contains(key) && last.at(key) == value;
        if (offset >= layout_.last_revision.begin && !is_about_storage(key) && !repeats)
          add_unused("in another trailer, " + escape_bytes(key), value);
      }
    }
    for (const auto& [offset, trailer] : layout_.trailers) {
      if (offset >= layout_.last_revision.begin && !in_chain_.contains(offset) && !layout_.objects.contains(offset))
        throw BadInput("nothing leads to the cross-references", offset);
    }

    std::set<std::uint64_t> streams;
    for (const auto& [offset, object] : layout_.objects) {
      if (is_container(object)) check_container(object);
      if (object.stream) streams.insert(object.number);
    }
    for (const auto& [offset, object] : layout_.objects) {
      const std::string_view length = object.entry("/Length");
      if (object.stream && length.ends_with('R') &&
          streams.contains(parse_unsigned(length.substr(0, length.find_first_of(blanks))).value_or(0)))
        throw BadInput("the length of a stream is a stream", offset);
    }
  }

  void find_objects() {
    places_ = pdf_.getXRefTable();
    // Some writers mark a free number by the offset 0.
    std::erase_if(places_,
                  [](const auto& place) { return place.second.getType() == 1 && place.second.getOffset() == 0; });
    for (const auto& [number, place] : places_) {
      if (place.getType() != 1) continue;
      const auto found = layout_.objects.find(skip_blanks(bytes_, place.getOffset()));
      if (found == layout_.objects.end() || found->second.number != static_cast<std::uint64_t>(number.getObj()))
        throw BadInput(fmt::format("object {} is not", number.getObj()), place.getOffset());
      live_.emplace(number.getObj(), &found->second);
      if (is_container(found->second)) of_storage_.insert(number.getObj());
    }
    for (const auto& [number, place] : places_) {
      if (place.getType() == 2 && !of_storage_.contains(place.getObjStreamNumber()))
        throw BadInput(fmt::format("object {} is in no object stream", number.getObj()));
    }
  }

  StreamData data_of(Object stream) {
    const auto found = live_.find(stream.getObjectID());
    if (found == live_.end() || !found->second->stream) throw BadInput("a stream is not where it is said to be");
    const Bytes& stored = *found->second->stream;
    const double length = number_of(entry(stream, "/Length"), -1);
    if (length < 0 || length > static_cast<double>(stored.size()) ||
        !trim(stored.from(static_cast<std::size_t>(length)).view(), blanks).empty())
      throw BadInput("a stream has the wrong length", stored.offset());
    if (!pdf_.isEncrypted() || found->second->entry("/Type") == "/XRef")
      return {stream, stored.slice(0, static_cast<std::size_t>(length))};
    const std::shared_ptr<Buffer> plain = stream.getRawStreamData();
    const std::span data(plain->getBuffer(), plain->getSize());
    return {stream, Bytes(std::string(data.begin(), data.end()))};
  }

  void account_for(std::size_t offset, const StoredObject& object) {
    const auto live = live_.find(static_cast<int>(object.number));
    const bool is_live = live != live_.end() && live->second == &object;
    if (is_live && is_container(object)) {
      add_container(object);
    } else if (is_live && object.entries.contains("/Linearized") && offset == layout_.objects.begin()->first) {
      add_linearization(object);
    } else if (!is_live && !in_chain_.contains(offset)) {
      const std::string_view text = object.whole.view();
      add_unused("object without a cross-reference", text.substr(text.find("obj")));
    }
  }

  void add_container(const StoredObject& object) {
    const int number = static_cast<int>(object.number);
    Object stream = pdf_.getObject(number, 0);
    const Bytes data = source_.decode(stream);
    if (Object length = entry(stream, "/Length"); length.isIndirect()) of_storage_.insert(length.getObjectID());
    if (object.entry("/Type") == "/XRef") return;
    has_object_streams_ = true;
    for (const auto& [key, value] : object.entries) {
      if (key != "/N" && key != "/First" && key != "/Extends" && !is_about_storage(key))
        add_unused("in an object stream, " + escape_bytes(key), value);
    }
    const auto integer = [&object](const char* key) { return parse_unsigned(object.entry(key)).value_or(0); };
    std::set<std::uint64_t> seen;
    for (const auto& [inner, text] : read_object_stream(data, integer("/N"), integer("/First"), remarks_)) {
      if (inner > INT_MAX || !seen.insert(inner).second)
        throw BadInput("an object stream has a wrong index", object.whole.offset());
      const auto place = places_.find(QPDFObjGen(static_cast<int>(inner), 0));
      if (place == places_.end() || place->second.getType() != 2 || place->second.getObjStreamNumber() != number)
        add_unused("object without a cross-reference", text);
    }
  }

  /// A viewer may find the first pages by these offsets before it has the whole file. Only two of them are checked.
  void add_linearization(const StoredObject& object) {
    const Objection unchecked = doubt("the offsets in a linearized file are not checked");
    of_storage_.insert(static_cast<int>(object.number));
    for (const auto& [key, value] : object.entries) {
      constexpr std::size_t heading_of_table = 32;
      const std::uint64_t number = parse_unsigned(value).value_or(0);
      const auto trailer = layout_.trailers.upper_bound(number + 1);
      const bool is_right =
          (key == "/L" && number == bytes_.size()) ||
          (key == "/T" && trailer != layout_.trailers.begin() && number < std::prev(trailer)->first + heading_of_table);
      const bool is_offset = key == "/L" || key == "/T" || key == "/H" || key == "/E";
      add(is_offset ? Kind::offset : Kind::content, "linearization " + escape_bytes(key), escape_bytes(value));
      if (is_offset && !is_right) storage_.back().objection = unchecked;
    }
    Lexer hints{Bytes(std::string(object.entry("/H")))};
    hints.next();
    const auto found = layout_.objects.find(parse_unsigned(hints.next()).value_or(0));
    if (found == layout_.objects.end() || !found->second.stream) return;
    of_storage_.insert(static_cast<int>(found->second.number));
    storage_.push_back({.kind = Kind::offset,
                        .name = "linearization hints",
                        .value = fingerprint(found->second.whole),
                        .objection = unchecked});
  }

  void add_warnings(Description& out) {
    // The library reads on after these without loss, and the layout has what it passes over.
    static const Regex lossless("duplicated key|reported number of objects|has offset 0|extraneous whitespace");
    for (const QPDFExc& warning : pdf_.getWarnings()) {
      const std::string message = escape_bytes(warning.getMessageDetail());
      add_unused("warning", message);
      if (!lossless.found_in(message)) out.damage.push_back(message);
    }
  }

  void add_remarks(Description& out) {
    const std::string_view header = bytes_.view().substr(0, bytes_.view().find_first_of("\r\n"));
    add(Kind::content, "header", escape_bytes(header));
    add(Kind::serialization, "binary mark", escape_bytes(layout_.binary_mark));
    add(Kind::serialization, "cross-references",
        layout_.objects.contains(layout_.last_trailer) ? "a stream" : "a table");
    add(Kind::serialization, "object streams", has_object_streams_ ? "yes" : "no");
    // Offsets, blanks and the spelling of values show nowhere else.
    add(Kind::offset, "stored as", fingerprint(bytes_));
    out.views.push_back(fields_view("unused bytes", std::move(remarks_.unused)));
    out.views.push_back(
        {.title = "comments", .text = [text = std::move(remarks_.comments)] { return text; }, .use = Use::comment});
    out.views.push_back(fields_view("storage", std::move(storage_)));
    out.views.push_back(
        {.title = "numbers and order",
         .kind = Kind::content_order,
         .text = [text = digest_of(std::move(remarks_.order))] { return text; },
         .summary = "The objects are numbered otherwise, or they or their keys come in another order."});
  }

  const Layout& layout_;
  Bytes bytes_;
  QPDF pdf_;
  Source source_;
  Remarks remarks_ = layout_.remarks;
  Fields storage_;
  std::map<QPDFObjGen, QPDFXRefEntry> places_;
  std::map<int, const StoredObject*> live_;
  std::set<std::size_t> in_chain_;  ///< the offsets of the cross-references that count
  std::set<int> of_storage_;        ///< objects that only serve to store the others
  bool has_object_streams_ = false;
};

void describe(const File& file, Description& out) {
  const Layout layout = read_layout(file.bytes);
  Description whole;
  try {
    Document(file, layout).describe(whole);
  } catch (const QPDFExc& error) {
    throw BadInput(escape_bytes(error.getMessageDetail()));
  }
  const auto [start, end] = layout.last_revision;
  if (start > 0) whole.members.push_back({.name = "earlier revision", .bytes = file.bytes.slice(0, start)});
  const Bytes rest = file.bytes.from(end);
  if (rest.starts_with("%PDF-")) {
    whole.members.push_back({.name = "appended document", .bytes = rest});
    // A reader starts from the end, and counts from the first header.
    const auto last_offset = [](const Bytes& bytes) {
      return trim(bytes.view().substr(std::min(bytes.view().rfind("startxref"), bytes.size())));
    };
    const bool leads_here = last_offset(rest) == last_offset(file.bytes.slice(0, end));
    whole.views.push_back(
        fields_view("two documents", {{Kind::content, "the end leads to the first", leads_here ? "yes" : "no"}}));
  } else if (rest.view().find("startxref") != std::string_view::npos) {
    whole.damage.emplace_back("its last revision cannot be read");
  }
  if (whole.damage.empty()) whole.claimed.push_back(file.bytes.slice(0, end));
  out = std::move(whole);
}

}  // namespace
}  // namespace diffcause::pdf

DIFFCAUSE_PLUGIN diffcause::Describe diffcause_plugin = diffcause::pdf::describe;
