#include "io/encoding.h"

#include <iconv.h>

#include <bit>
#include <cstdint>

#include "io/errors.h"

namespace diffcause {

std::string to_utf8(const Bytes& bytes, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (std::bit_cast<std::intptr_t>(opened) == -1) throw BadInput("the encoding " + encoding + " is unknown");
  const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, iconv_close);

  std::string text(4 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.view().data());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (in_left != 0) throw BadInput("the text is not valid " + encoding, bytes.offset() + bytes.size() - in_left);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace diffcause
