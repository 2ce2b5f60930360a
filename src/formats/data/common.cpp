#include "formats/data/common.h"

#include <openssl/evp.h>

#include <algorithm>
#include <iterator>

#include "io/decompress.h"
#include "io/errors.h"
#include "io/text.h"

namespace diffcause {
namespace {

bool is_short_line(std::string_view value, std::size_t limit) {
  return value.size() <= limit && std::ranges::all_of(value, is_printable_ascii);
}

}  // namespace

View fields_view(std::string title, Fields fields) {
  return {.title = std::move(title), .kind = Kind::content, .fields = [all = std::move(fields)] { return all; }};
}

Member decoded_part(std::string name, const Bytes& stored, View view, Kind packing) {
  view.depends_on.push_back(stored);
  return {.name = std::move(name),
          .type = Member::Type::part,
          .bytes = stored,
          .packing = [stored, packing] { return Fields{{packing, "stored as", fingerprint(stored)}}; },
          .describe = [shown = std::move(view)](Description& out) { out.views.push_back(shown); }};
}

decltype(View::read) read_fingerprints(Use otherwise) {
  return [otherwise](std::string_view whole, std::span<const Range> lines) {
    std::vector<Reading> readings;
    for (const Range& line : lines) {
      const bool hides = whole.substr(line.begin, line.size()).find(" bytes, SHA-256 ") != std::string_view::npos;
      readings.push_back(hides ? used_as(Use::executed, "", "it stands for bytes that are not shown")
                               : used_as(otherwise));
    }
    return readings;
  };
}

Bytes inflate_exactly(const Bytes& input, Workspace& workspace, std::uint64_t limit) {
  const auto progress = std::make_shared<DecodeProgress>();
  StreamReader reader(decompress(Codec::zlib, input, progress), workspace);
  Bytes output = reader.take(limit + 1);
  if (!reader.damage().empty()) throw BadInput(reader.damage());
  if (output.size() > limit) throw BadInput("compressed data expands beyond its limit", input.offset());
  if (progress->consumed != input.size())
    throw BadInput("bytes follow the compressed data", input.offset() + progress->consumed);
  return output;
}

std::optional<Bytes> decode_base64(std::string_view text) {
  std::vector<unsigned char> digits;
  std::ranges::copy_if(text, std::back_inserter(digits), [](char c) { return c != '\r' && c != '\n'; });
  if (digits.size() < 4 || digits.size() % 4 != 0) return std::nullopt;
  std::vector<unsigned char> bytes(digits.size() / 4 * 3);
  if (EVP_DecodeBlock(bytes.data(), digits.data(), static_cast<int>(digits.size())) < 0) return std::nullopt;
  bytes.resize(bytes.size() - static_cast<std::size_t>(std::count(digits.end() - 2, digits.end(), '=')));
  std::vector<unsigned char> again(digits.size() + 1);
  again.resize(static_cast<std::size_t>(EVP_EncodeBlock(again.data(), bytes.data(), static_cast<int>(bytes.size()))));
  return again == digits ? std::optional(Bytes(std::string(bytes.begin(), bytes.end()))) : std::nullopt;
}

Kind date_kind(std::string_view value) {
  const bool could_be_date = is_short_line(value, 40) && std::ranges::count_if(value, is_letter) <= 12 &&
                             std::ranges::count_if(value, is_digit) >= 4;
  return could_be_date ? Kind::build_time : Kind::text;
}

Kind tool_kind(std::string_view value) { return is_short_line(value, 100) ? Kind::toolchain : Kind::text; }

}  // namespace diffcause
