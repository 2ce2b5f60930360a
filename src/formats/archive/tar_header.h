#pragma once

// The 512-byte header of a tar entry, in its three dialects. Version 7 ends after the link name. ustar adds owner
// names, device numbers and a prefix for long paths. GNU puts two more times and a sparse map where the prefix is.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/view.h"

namespace diffcause::tar {

constexpr std::size_t block_size = 512;

struct Span {
  std::size_t offset;
  std::size_t size;
};

namespace at {
constexpr Span name{0, 100};
constexpr Span mode{100, 8};
constexpr Span uid{108, 8};
constexpr Span gid{116, 8};
constexpr Span size{124, 12};
constexpr Span mtime{136, 12};
constexpr Span checksum{148, 8};
constexpr Span type{156, 1};
constexpr Span link{157, 100};
constexpr Span magic{257, 8};
constexpr Span user{265, 32};
constexpr Span group{297, 32};
constexpr Span device_major{329, 8};
constexpr Span device_minor{337, 8};
constexpr Span prefix{345, 155};
constexpr Span gnu_atime{345, 12};
constexpr Span gnu_ctime{357, 12};
constexpr Span gnu_sparse_map{386, 97};
constexpr Span gnu_real_size{483, 12};
}  // namespace at

/// Octal, or base 256 if the top bit is set. Reading stops at the first byte that is no digit.
std::int64_t parse_number(std::string_view field);

class Header {
 public:
  explicit Header(std::string_view block) : block_(block) {}

  /// Whether `block` is whole and its checksum is right.
  static bool is_valid(std::string_view block);

  [[nodiscard]] std::string_view raw(Span span) const {
    return std::string_view(block_).substr(span.offset, span.size);
  }
  [[nodiscard]] std::string text(Span span) const;
  [[nodiscard]] std::int64_t number(Span span) const { return parse_number(raw(span)); }
  [[nodiscard]] char type() const { return block_[at::type.offset]; }
  [[nodiscard]] bool is_gnu() const { return raw(at::magic).starts_with("ustar "); }
  [[nodiscard]] bool is_ustar() const { return raw(at::magic).starts_with("ustar") && !is_gnu(); }
  /// With the prefix.
  [[nodiscard]] std::string name() const;

  /// Adds all that the header holds besides the values of name, link, mode, owner, size, mtime and device.
  void add_spelling_fields(const std::string& label, Fields& fields) const;

 private:
  std::string block_;
};

}  // namespace diffcause::tar
