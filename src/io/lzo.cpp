// LZO1X, as https://docs.kernel.org/6.4/staging/lzo.html describes it. The library is under the GPL, hence this
// decoder. An instruction copies from the output so far, and then up to three literals. What an instruction below 16
// means depends on how many literals came just before it.

#include "io/lzo.h"

#include "io/reader.h"

namespace diffcause {
namespace {

class LzoDecoder {
 public:
  LzoDecoder(const Bytes& stored, std::size_t limit) : in_(stored), limit_(limit) {
    constexpr unsigned literal_bias = 17;
    if (stored.at(0) > literal_bias) add_literals(in_.u8() - literal_bias);
  }

  std::string run() && {
    while (step(in_.u8())) {
    }
    if (!in_.at_end()) in_.fail("bytes follow an LZO block");
    return std::move(out_);
  }

 private:
  /// False at the end.
  bool step(unsigned code) {
    if (code >= 64) {
      copy((code >> 5U) + 1, in_.u8() * 8U + (code >> 2U & 7U) + 1, code);
    } else if (code >= 16) {
      const std::size_t size = 2 + length(code, code >= 32 ? 31 : 7);
      const unsigned word = in_.u16();
      const std::size_t far = (code & 8U) << 11U | word >> 2U;
      if (code < 32 && far == 0) return false;
      copy(size, code >= 32 ? (word >> 2U) + 1 : far + 16384, word);
    } else if (literals_ == 0) {
      add_literals(3 + length(code, 15));
    } else {
      copy(literals_ < 4 ? 2 : 3, in_.u8() * 4U + (code >> 2U) + (literals_ < 4 ? 1 : 2049), code);
    }
    return true;
  }

  /// The bits of `mask`; if they are zero, further bytes hold a larger number.
  std::size_t length(unsigned code, unsigned mask) {
    if ((code & mask) != 0) return code & mask;
    for (std::size_t sum = mask;; sum += 255) {
      if (const unsigned last = in_.u8(); last != 0) return sum + last;
    }
  }

  void copy(std::size_t size, std::size_t distance, unsigned literal_bits) {
    if (distance > out_.size() || size > limit_ - out_.size()) in_.fail("an LZO block is damaged");
    for (std::size_t i = 0; i < size; ++i) out_ += out_[out_.size() - distance];
    add_literals(literal_bits & 3U);
  }

  void add_literals(std::size_t count) {
    if (count > limit_ - out_.size()) in_.fail("an LZO block is too long");
    out_ += in_.text(count);
    literals_ = count;
  }

  Reader in_;
  std::size_t limit_;
  std::string out_;
  std::size_t literals_ = 0;
};

}  // namespace

Bytes decode_lzo(const Bytes& stored, std::size_t limit) { return Bytes(LzoDecoder(stored, limit).run()); }

}  // namespace diffcause
