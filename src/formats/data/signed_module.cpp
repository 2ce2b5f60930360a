// A Linux kernel module with signatures appended. Each is a detached PKCS #7 message, then twelve bytes that end with
// its length, then a marker.

#include "formats/data/asn1.h"
#include "formats/data/common.h"
#include "formats/data/formats.h"
#include "io/reader.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::string_view marker = "~Module signature appended~\n";
constexpr std::size_t trailer_size = 12 + marker.size();
constexpr std::string_view pkcs7_descriptor{"\0\0\2\0\0\0\0\0", 8};

/// The message at the end of `bytes`, if there is one.
std::optional<Bytes> last_signature(const Bytes& bytes) {
  if (bytes.size() < trailer_size || !bytes.view().ends_with(marker)) return std::nullopt;
  const std::size_t end = bytes.size() - trailer_size;
  const std::size_t size = Reader(bytes, std::endian::big).seek(end + pkcs7_descriptor.size()).u32();
  if (size > end || !bytes.has_at(end, pkcs7_descriptor)) return std::nullopt;
  return bytes.slice(end - size, size);
}

Fields signature_fields(const Bytes& message) {
  const std::optional<Asn1Object> object = read_asn1_object(message);
  if (!object || object->signature.empty() || object->content || !object->text.empty() ||
      object->encoded.size() != message.size())
    return {{Kind::content, "not a detached signature", fingerprint(message)}};
  Fields fields = object->signature;
  // The kernel accepts just one type of content, and an unsigned module has none.
  for (Field& field : fields) field.kind = Kind::signature;
  return fields;
}

void describe(const File& file, Description& out) {
  Bytes module = file.bytes;
  Fields fields;
  while (const std::optional<Bytes> message = last_signature(module)) {
    for (Field& field : signature_fields(*message)) fields.push_back(std::move(field));
    module = module.slice(0, module.size() - trailer_size - message->size());
  }
  fields.push_back({.kind = Kind::signature,
                    .name = "signed",
                    .value = "yes",
                    .objection = doubt("a kernel that enforces signatures refuses a module without one")});
  out.claimed.push_back(file.bytes);
  out.members.push_back({.name = std::string(base_name(file.name)), .type = Member::Type::payload, .bytes = module});
  out.views.push_back(fields_view("module signature", std::move(fields)));
  // An unsigned module is described as a wrapper that says this.
  out.views.push_back(fields_view("compression header", {{Kind::compression, "format", "none"}}));
}

}  // namespace

const Format signed_module_format = {
    .id = "signed-module",
    .name = "signed Linux kernel modules",
    .shape = Format::Shape::wrapper,
    .recognises = [](const File& file) { return file.bytes.starts_with("\177ELF") && last_signature(file.bytes); },
    .describe = describe,
};

}  // namespace diffcause
