// XML, and so SVG. Expat checks the document and cuts it into tokens, which are kept as written: references are not
// expanded, and no external entity is ever loaded. White space is content, unless it only indents elements.

#include <expat.h>

#include <algorithm>
#include <array>

#include "formats/data/formats.h"
#include "formats/data/spelling.h"
#include "io/encoding.h"
#include "io/errors.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t npos = std::string_view::npos;

struct Token {
  /// `other` is a comment or a processing instruction. Whatever lies between tokens is text.
  enum class Type { start, end, other };

  Type type;
  std::string_view before;
  std::string_view text;    ///< empty for the end of `<a/>`
  bool holds_text = false;  ///< of a start tag: the white space inside its element matters
};

struct Document {
  std::string encoding;
  Bytes text;  ///< in UTF-8
  std::vector<Token> tokens;
  std::string_view epilogue;
};

std::string encoding_of(std::string_view bytes) {
  if (bytes.starts_with({"\xFF\xFE<\0", 4}) || bytes.starts_with({"<\0?\0", 4})) return "UTF-16LE";
  if (bytes.starts_with({"\xFE\xFF\0<", 4}) || bytes.starts_with({"\0<\0?", 4})) return "UTF-16BE";
  std::string_view declaration = bytes.substr(0, bytes.substr(0, 200).find('>') + 1);
  const std::size_t at = declaration.find("encoding");
  if (!declaration.starts_with("<?xml") || at == npos) return "UTF-8";
  declaration = trim(declaration.substr(at + 8), " \t\r\n=\"'");
  const std::string_view name = declaration.substr(0, declaration.find_first_of("\"'/"));
  return name.empty() || name == "utf-8" ? "UTF-8" : std::string(name);
}

std::string_view tag_name(std::string_view tag) { return tag.substr(1, tag.find_first_of(" \t\r\n/>", 1) - 1); }

/// In the usual vocabularies for prose, a line break between two children is a space between two words.
bool keeps_space(std::string_view tag) {
  constexpr std::array<std::string_view, 8> prose = {"p",      "para", "pre",  "programlisting",
                                                     "screen", "span", "text", "textPath"};
  const std::string_view name = tag_name(tag);
  return std::ranges::find(prose, name.substr(name.find(':') + 1)) != prose.end() ||
         (tag.find("xml:space") != npos && tag.find("preserve") != npos);
}

class Tokenizer {
 public:
  explicit Tokenizer(Document& document) : document_(document) {}

  void run() {
    const std::string_view text = document_.text.view();
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    // A default handler keeps expat from expanding entities in text.
    XML_SetDefaultHandler(parser_.get(), [](void*, const char*, int) {});
    XML_SetElementHandler(
        parser_.get(), [](void* self, const char*, const char**) { add(self, Token::Type::start); },
        [](void* self, const char*) { add(self, Token::Type::end); });
    XML_SetCommentHandler(parser_.get(), [](void* self, const char*) { add(self, Token::Type::other); });
    XML_SetProcessingInstructionHandler(parser_.get(),
                                        [](void* self, const char*, const char*) { add(self, Token::Type::other); });
    if (XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) != XML_STATUS_OK)
      throw BadInput(XML_ErrorString(XML_GetErrorCode(parser_.get())), reached_);
    document_.epilogue = text.substr(reached_);
  }

 private:
  static void add(void* self, Token::Type type) { static_cast<Tokenizer*>(self)->add_token(type); }

  void add_token(Token::Type type) {
    // Comments outside the root stay part of the prologue and the epilogue.
    if (open_.empty() && type != Token::Type::start) return;
    const std::string_view text = document_.text.view();
    std::vector<Token>& tokens = document_.tokens;
    const bool is_implied = type == Token::Type::end && tokens[open_.back()].text.ends_with("/>");
    const auto start = is_implied ? reached_ : static_cast<std::size_t>(XML_GetCurrentByteIndex(parser_.get()));
    const auto size = is_implied ? 0 : static_cast<std::size_t>(XML_GetCurrentByteCount(parser_.get()));
    pretty_size_ += 2 * open_.size() + sizeof(Token);
    if (start < reached_ || start > text.size() || open_.size() > deepest_nesting ||
        pretty_size_ > largest_pretty_text) {
      XML_StopParser(parser_.get(), XML_FALSE);
      return;
    }
    Token token{type, text.substr(reached_, start - reached_), text.substr(start, size)};
    reached_ = start + size;
    if (!open_.empty()) {
      const bool is_leaf = type == Token::Type::end && open_.back() + 1 == tokens.size();
      const bool indents = token.before.empty() || (trim(token.before).empty() && token.before.find('\n') != npos);
      if (is_leaf || !indents) tokens[open_.back()].holds_text = true;
    }
    if (type == Token::Type::start) {
      token.holds_text = keeps_space(token.text);
      open_.push_back(tokens.size());
    }
    if (type == Token::Type::end) open_.pop_back();
    tokens.push_back(token);
  }

  Document& document_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate("UTF-8"), XML_ParserFree};
  std::vector<std::size_t> open_;
  std::size_t reached_ = 0;
  std::size_t pretty_size_ = 0;
};

Document parse(const Bytes& bytes) {
  Document document{.encoding = encoding_of(bytes.view())};
  document.text = document.encoding == "UTF-8" ? bytes : Bytes(to_utf8(bytes, document.encoding));
  Tokenizer(document).run();
  return document;
}

class Printer {
 public:
  explicit Printer(bool sorts) : sorts_(sorts) {}

  PrettyFile print(const Document& document) {
    spelling_.expect("encoding", document.encoding, "UTF-8");
    for (const Token& token : document.tokens) {
      if (open_.empty()) {
        add_outer("start", token.before);
      } else if (open_.back().holds_text) {
        add_text(token.before, open_.back().place);
      } else {
        add_indentation(token);
      }
      if (token.type == Token::Type::start) add_start(token);
      if (token.type == Token::Type::end) add_end(token);
      if (token.type == Token::Type::other) add_text(token.text, open_.back().place);
    }
    out_ += '\n';
    add_outer("end", document.epilogue);
    return {.sorted = std::move(out_), .unsorted_names = std::move(unsorted_), .spelling = spelling_.take_fields()};
  }

 private:
  struct Open {
    Spelling::Place place;
    bool holds_text = false;
    std::size_t gaps = 0;
    std::size_t content_start = 0;  ///< in the output
  };
  struct Attribute {
    std::string_view name;
    std::string_view value;
  };

  void add_outer(const std::string& which, std::string_view text) {
    const std::size_t mark = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    const std::size_t start = std::min(text.find_first_not_of(white_space, mark), text.size());
    const std::string_view markup = trim_end(text.substr(start));
    spelling_.expect(which, text.substr(0, start), which == "start" ? "" : "\n");
    if (markup.empty()) return;
    spelling_.expect("after the markup at the " + which, text.substr(start + markup.size()), "\n");
    add_text(markup, spelling_.enter(""));
    out_ += '\n';
  }

  /// XML reads CR LF as LF.
  void add_text(std::string_view text, const Spelling::Place& place) {
    std::size_t index = 0;
    for (std::size_t end = text.find('\n'); end != npos; end = text.find('\n')) {
      const std::size_t length = text.substr(0, end).ends_with('\r') ? end - 1 : end;
      spelling_.follow("line break in text", text.substr(length, end + 1 - length), "\n", place, ++index);
      out_.append(text.substr(0, length)) += '\n';
      text.remove_prefix(end + 1);
    }
    out_ += text;
  }

  void add_indentation(const Token& token) {
    const std::size_t depth = open_.size() - (token.type == Token::Type::end ? 1 : 0);
    spelling_.follow("gap", spelling_.abstract_gap(token.before, depth), Spelling::new_line, open_.back().place,
                     ++open_.back().gaps);
    out_.append("\n").append(2 * depth, ' ');
  }

  void add_start(const Token& token) {
    const Spelling::Place place = spelling_.enter(tag_name(token.text));
    std::string_view rest = token.text.substr(1 + place.name.size());
    const auto take = [&rest](std::size_t count) {
      const std::string_view taken = rest.substr(0, count);
      rest.remove_prefix(taken.size());
      return taken;
    };
    std::vector<Attribute> attributes;
    std::string_view separator = " ";
    while (rest.find('=') != npos) {
      const std::size_t index = attributes.size() + 1;
      const std::string_view gap = take(rest.find_first_not_of(white_space));
      spelling_.expect("before attribute", gap, separator, place, index);
      separator = gap;
      const std::string_view name = take(rest.find_first_of(" \t\r\n="));
      const std::string_view opening = take(rest.find_first_of("\"'") + 1);
      spelling_.follow("opening of attribute", opening, "=\"", place, index);
      attributes.push_back({name, take(rest.find(opening.back()))});
      take(1);
    }
    if (rest.ends_with("/>")) {
      spelling_.follow("end of empty tag", rest, "/>", place);
    } else {
      spelling_.expect("end of start tag", rest, ">", place);
    }

    if (sorts_ && !std::ranges::is_sorted(attributes, {}, &Attribute::name)) {
      unsorted_.append("<").append(place.name);
      for (const Attribute& attribute : attributes) unsorted_.append(" ").append(attribute.name);
      std::ranges::sort(attributes, {}, &Attribute::name);
    } else {
      unsorted_ += '\n';
    }
    out_.append("<").append(place.name);
    for (const auto& [name, value] : attributes) {
      const char quote = value.find('"') == npos ? '"' : '\'';
      out_.append(sorts_ ? " " : "\n    ").append(name).append("=") += quote;
      add_text(value, place);
      out_ += quote;
    }
    out_ += sorts_ || attributes.empty() ? ">" : "\n>";
    open_.push_back({place, token.holds_text || (!open_.empty() && open_.back().holds_text), 0, out_.size()});
  }

  void add_end(const Token& token) {
    const Spelling::Place place = open_.back().place;
    if (out_.size() == open_.back().content_start) {
      spelling_.follow("empty element", token.text.empty() ? "one tag" : "two tags", "one tag", place);
      out_.back() = '/';
    } else {
      out_.append("</").append(place.name);
    }
    out_ += '>';
    if (!token.text.empty()) spelling_.expect("end of end tag", token.text.substr(2 + place.name.size()), ">", place);
    open_.pop_back();
  }

  bool sorts_;
  Spelling spelling_;
  std::vector<Open> open_;
  std::string out_;
  std::string unsorted_;
};

bool recognises(const File& file) {
  std::string_view start = file.bytes.view().substr(0, 256);
  if (start.starts_with(byte_order_mark)) start.remove_prefix(byte_order_mark.size());
  if (!trim(start).starts_with('<') && !encoding_of(start).starts_with("UTF-16")) return false;
  // To XML, the code of a PHP page is a processing instruction.
  if (file.bytes.size() > largest_pretty_text / 2 || start.starts_with("<?php")) return false;
  try {
    // In HTML, any white space can be visible.
    const Document document = parse(file.bytes);
    return tag_name(document.tokens.front().text) != "html";
  } catch (const BadInput&) {
    return false;
  }
}

void describe(const File& file, Description& out) {
  const auto document = std::make_shared<const Document>(parse(file.bytes));
  PrettyFile pretty = Printer(true).print(*document);
  pretty.as_ordered = [document] { return Printer(false).print(*document).sorted; };
  describe_pretty(file, std::move(pretty), "attributes", language_named("markup"), out);
}

}  // namespace

const Format xml_format = {.id = "xml", .name = "XML files", .recognises = recognises, .describe = describe};

}  // namespace diffcause
