#include "formats/data/asn1.h"

// clang-format off: cms.h declares its printing only after pem.h.
#include <openssl/pem.h>
#include <openssl/cms.h>
// clang-format on
#include <openssl/err.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>

#include "io/digest.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr int longest_chain = 16;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <typename Print>
std::string printed(Print print) {
  const Owned<BIO> sink(BIO_new(BIO_s_mem()), BIO_free_all);
  if (!sink) throw std::bad_alloc();
  print(sink.get());
  std::string text(BIO_ctrl_pending(sink.get()), '\0');
  BIO_read(sink.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

/// On success, sets `used` to the bytes that it was made from.
template <typename T>
Owned<T> decode(T* (*read)(T**, const unsigned char**, long), void (*free)(T*), const Bytes& der, Bytes& used) {
  const unsigned char* const start = der.unsigned_view().data();
  const unsigned char* cursor = start;
  Owned<T> object(read(nullptr, &cursor, static_cast<long>(der.size())), free);
  if (object) used = der.slice(0, static_cast<std::uint64_t>(std::distance(start, cursor)));
  return object;
}

std::string bytes_of(const ASN1_STRING* string) {
  const std::span bytes(ASN1_STRING_get0_data(string), static_cast<std::size_t>(ASN1_STRING_length(string)));
  return {bytes.begin(), bytes.end()};
}

std::string name_of(const ASN1_OBJECT* object) {
  std::array<char, 128> name{};
  OBJ_obj2txt(name.data(), name.size(), object, 0);
  return name.data();
}

std::string certificate_text(X509* certificate) {
  return printed([&](BIO* out) { X509_print_ex(out, certificate, XN_FLAG_ONELINE, 0); });
}

/// Anyone can add an attribute that is not signed, and verifiers skip those that they do not know.
void add_unsigned_attributes(const CMS_SignerInfo* signer, Fields& fields) {
  // Countersignatures and time stamps, of PKCS #9, S/MIME and Authenticode, and Authenticode's further signatures.
  constexpr std::array<std::string_view, 4> signatures = {"countersignature", "id-smime-aa-timeStampToken",
                                                          "1.3.6.1.4.1.311.3.3.1", "1.3.6.1.4.1.311.2.4.1"};
  for (int i = 0; i < CMS_unsigned_get_attr_count(signer); ++i) {
    X509_ATTRIBUTE* attribute = CMS_unsigned_get_attr(signer, i);
    const std::string name = name_of(X509_ATTRIBUTE_get0_object(attribute));
    if (std::ranges::find(signatures, name) != signatures.end()) continue;
    const std::string der =
        printed([attribute](BIO* out) { ASN1_item_i2d_bio(ASN1_ITEM_rptr(X509_ATTRIBUTE), out, attribute); });
    fields.push_back({Kind::content, "unsigned attribute " + name, fingerprint(Bytes(der))});
  }
}

void add_signer(CMS_SignerInfo* signer, Fields& fields) {
  const auto add = [&fields](const char* name, std::string value) {
    fields.push_back({Kind::signature, name, std::move(value)});
  };
  ASN1_OCTET_STRING* key_id = nullptr;
  X509_NAME* issuer = nullptr;
  ASN1_INTEGER* serial = nullptr;
  CMS_SignerInfo_get0_signer_id(signer, &key_id, &issuer, &serial);
  if (issuer != nullptr) add("signer", printed([&](BIO* out) { X509_NAME_print_ex(out, issuer, 0, XN_FLAG_RFC2253); }));
  if (key_id != nullptr || serial != nullptr) add("key id", to_hex(bytes_of(key_id != nullptr ? key_id : serial)));
  X509_ALGOR* hash = nullptr;
  CMS_SignerInfo_get0_algs(signer, nullptr, nullptr, &hash, nullptr);
  if (hash != nullptr) add("hash", name_of(hash->algorithm));
  add_unsigned_attributes(signer, fields);
}

/// A reader may trust every certificate in a message. Those of the signers and their issuers are part of the signature.
void add_other_certificates(CMS_ContentInfo* message, Asn1Object& object) {
  const Owned<STACK_OF(X509)> all(CMS_get1_certs(message),
                                  [](STACK_OF(X509) * list) { sk_X509_pop_free(list, X509_free); });
  const int count = sk_X509_num(all.get());
  STACK_OF(CMS_SignerInfo)* signers = CMS_get0_SignerInfos(message);
  std::vector<X509*> others;
  others.reserve(std::max(count, 0));
  for (int i = 0; i < count; ++i) others.push_back(sk_X509_value(all.get(), i));
  for (int i = 0; i < std::min(sk_CMS_SignerInfo_num(signers), longest_chain); ++i) {
    auto link = std::ranges::find_if(others, [&](X509* certificate) {
      return CMS_SignerInfo_cert_cmp(sk_CMS_SignerInfo_value(signers, i), certificate) == 0;
    });
    for (int length = 0; link != others.end() && length < longest_chain; ++length) {
      const X509_NAME* issuer = X509_get_issuer_name(*link);
      others.erase(link);
      link = std::ranges::find_if(
          others, [issuer](X509* next) { return X509_NAME_cmp(X509_get_subject_name(next), issuer) == 0; });
    }
  }
  for (X509* certificate : others) object.text += certificate_text(certificate);
}

void read_message(CMS_ContentInfo* message, Asn1Object& object) {
  const bool is_signed = OBJ_obj2nid(CMS_get0_type(message)) == NID_pkcs7_signed;
  STACK_OF(CMS_SignerInfo)* signers = is_signed ? CMS_get0_SignerInfos(message) : nullptr;
  for (int i = 0; i < sk_CMS_SignerInfo_num(signers); ++i)
    add_signer(sk_CMS_SignerInfo_value(signers, i), object.signature);
  if (object.signature.empty()) {
    // With no signer it is a bundle of certificates, or is encrypted.
    object.text = printed([&](BIO* out) { CMS_ContentInfo_print_ctx(out, message, 0, nullptr); });
    return;
  }
  add_other_certificates(message, object);
  object.signature.push_back({Kind::content, "type of content", name_of(CMS_get0_eContentType(message))});
  ASN1_OCTET_STRING** content = CMS_get0_content(message);
  if (content != nullptr && *content != nullptr) object.content = Bytes(bytes_of(*content));
}

}  // namespace

std::optional<Asn1Object> read_asn1_object(const Bytes& der) {
  if (der.empty() || der.size() > 256 * mebibyte) return std::nullopt;
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  Asn1Object object;
  if (const auto message = decode(d2i_CMS_ContentInfo, CMS_ContentInfo_free, der, object.encoded)) {
    read_message(message.get(), object);
  } else if (const auto certificate = decode(d2i_X509, X509_free, der, object.encoded)) {
    object.text = certificate_text(certificate.get());
  } else if (const auto request = decode(d2i_X509_REQ, X509_REQ_free, der, object.encoded)) {
    object.text = printed([&](BIO* out) { X509_REQ_print_ex(out, request.get(), XN_FLAG_ONELINE, 0); });
  } else if (const auto list = decode(d2i_X509_CRL, X509_CRL_free, der, object.encoded)) {
    object.text = printed([&](BIO* out) { X509_CRL_print_ex(out, list.get(), XN_FLAG_ONELINE); });
  }
  ERR_clear_error();
  if (object.encoded.empty()) return std::nullopt;
  if (object.signature.empty()) {
    object.text += "Encoded: " + fingerprint(object.encoded) + "\n";
  } else {
    object.signature.push_back({Kind::signature, "encoded", fingerprint(object.encoded)});
  }
  return object;
}

}  // namespace diffcause
