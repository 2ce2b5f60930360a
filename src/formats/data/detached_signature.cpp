// A signature in a file of its own. OpenPGP's (RFC 9580, section 5.2) are packets that tell what they are, in binary or
// in ASCII armour. Those of `openssl dgst`, cosign, apk and their like are bare numbers, which only a name tells from
// any other data. Nothing is verified.

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "formats/data/common.h"
#include "formats/data/formats.h"
#include "io/errors.h"
#include "io/reader.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t largest_signature = 16 * kibibyte;

/// The length of a packet of the new format, or of a subpacket.
std::uint64_t read_length(Reader& in) {
  const unsigned first = in.u8();
  return first < 192 ? first : first < 255 ? (first - 192) * 256 + in.u8() + 192 : in.u32();
}

void read_subpackets(const Bytes& area, Fields& fields) {
  for (Reader in(area, std::endian::big); !in.at_end();) {
    const Bytes subpacket = in.bytes(read_length(in));
    const unsigned type = subpacket.at(0) & 0x7fU;
    if (type == 2) {
      fields.push_back({Kind::signature, "made", utc_time(Reader(subpacket.from(1), std::endian::big).u32())});
    } else {
      const std::string name = type == 16 ? "key id" : type == 33 ? "key" : fmt::format("subpacket {}", type);
      fields.push_back({Kind::signature, name, to_hex(subpacket.from(1).view())});
    }
  }
}

/// Throws BadInput unless all of `bytes` are signatures of documents. Those of other types certify or revoke keys.
Fields pgp_fields(const Bytes& bytes) {
  Fields fields;
  Reader in(bytes, std::endian::big);
  do {
    const unsigned head = in.u8();
    if (head != 0xc2 && (head < 0x88 || head > 0x8a)) in.fail("not a signature");
    Reader packet(in.bytes(head == 0xc2 ? read_length(in) : in.number(1U << (head & 3U))), std::endian::big);
    const unsigned version = packet.u8();
    if (version < 4 || version > 6 || packet.u8() > 1) packet.fail("not the signature of a document");
    fields.push_back({Kind::signature, "algorithms of key and hash", to_hex(packet.text(2))});
    for (int area = 0; area < 2; ++area) read_subpackets(packet.bytes(packet.number(version == 6 ? 4 : 2)), fields);
  } while (!in.at_end());
  return fields;
}

/// RSA and EdDSA give numbers of a fixed size, which look random. ECDSA gives two, in DER.
bool is_bare_signature(const Bytes& bytes) {
  static const Regex ecdsa(R"((?s)\A\x30(?:[\x40-\x7f]|\x81.)\x02[\x1e-\x42].{30,66}\x02[\x1e-\x42].{30,66}\z)");
  const std::size_t size = bytes.size();
  const auto high = static_cast<std::size_t>(
      std::ranges::count_if(bytes.view(), [](char c) { return static_cast<std::uint8_t>(c) >= 0x80; }));
  const bool has_usual_size = size == 64 || size == 128 || size == 256 || size == 384 || size == 512;
  return (has_usual_size && 5 * high > size && 5 * high < 4 * size) || ecdsa.found_in(bytes.view());
}

/// Throws BadInput if it is no signature.
Fields signature_fields(const File& file) {
  static const Regex armour(
      R"(\A-----BEGIN PGP SIGNATURE-----\r?\n(?:(?:Version|Comment): [ -~]{0,80}\r?\n){0,2}\r?\n\K[A-Za-z\d+/=\r\n]+?)"
      R"((?=\n(?:=[A-Za-z\d+/]{4}\r?\n)?-----END PGP SIGNATURE-----\s*\z))");
  static const Regex signature_name(R"((?i)\.(sig|sign|signature)$|(^|/)\.SIGN\.[^/]+$)");
  const std::string_view text = file.bytes.view();
  if (const std::optional<std::string_view> digits = armour.find(text))
    return pgp_fields(decode_base64(*digits).value_or(Bytes()));
  if (signature_name.found_in(file.name) && is_bare_signature(decode_base64(text).value_or(file.bytes))) return {};
  return pgp_fields(file.bytes);
}

bool recognises(const File& file) {
  if (file.bytes.size() < 64 || file.bytes.size() > largest_signature) return false;
  const unsigned first = file.bytes.at(0);
  const bool may_be_pgp = first == 0xc2 || first / 4 == 0x22 || file.bytes.starts_with("-----BEGIN PGP SIGNATURE");
  if (!may_be_pgp && file.name.find(".sig") == std::string::npos && file.name.find(".SIG") == std::string::npos)
    return false;
  try {
    signature_fields(file);
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

void describe(const File& file, Description& out) {
  Fields fields = signature_fields(file);
  fields.push_back({Kind::signature, "encoded", fingerprint(file.bytes)});
  out.claimed.push_back(file.bytes);
  out.views.push_back(fields_view("signature", std::move(fields)));
}

}  // namespace

const Format detached_signature_format = {
    .id = "detached-signature", .name = "detached signatures", .recognises = recognises, .describe = describe};

}  // namespace diffcause
