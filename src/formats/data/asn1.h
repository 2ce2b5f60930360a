#pragma once

// Certificates, requests, revocation lists and PKCS #7 (CMS) messages, read by OpenSSL. Nothing is verified.

#include <optional>
#include <string>

#include "formats/view.h"

namespace diffcause {

struct Asn1Object {
  Bytes encoded;
  std::string text;              ///< what it says, apart from any signature
  Fields signature;              ///< who signed, if it is one
  std::optional<Bytes> content;  ///< what was signed, unless the signature is detached
};

/// Reads the object at the start of `der`. Its text or its signature ends with a digest of all its bytes.
std::optional<Asn1Object> read_asn1_object(const Bytes& der);

}  // namespace diffcause
