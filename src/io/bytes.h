#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace diffcause {

constexpr std::size_t kibibyte = std::size_t{1} << 10;
constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Whatever keeps some bytes alive: a buffer or a mapped file.
class Storage {
 public:
  Storage() = default;
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;

  /// Lets the system take back the memory behind `part`, if it can be read in again.
  virtual void release(std::string_view /*part*/) const {}
};

/// Immutable bytes that keep their storage alive. Copies and slices are cheap, and every access is checked.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string text);
  Bytes(std::shared_ptr<const Storage> storage, std::string_view view) : storage_(std::move(storage)), view_(view) {}

  [[nodiscard]] std::size_t size() const { return view_.size(); }
  [[nodiscard]] bool empty() const { return view_.empty(); }
  [[nodiscard]] std::string_view view() const { return view_; }
  /// For C libraries that take unsigned bytes.
  [[nodiscard]] std::span<const unsigned char> unsigned_view() const;

  /// Where these bytes start in the file that they were sliced from; error messages quote it.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  /// The same bytes as a file of their own, so that offsets count from here.
  [[nodiscard]] Bytes as_file() const { return {storage_, view_}; }
  /// The same bytes, which do not keep their storage alive. That spares a hot loop the counting of references.
  [[nodiscard]] Bytes borrowed() const {
    Bytes bytes(nullptr, view_);
    bytes.offset_ = offset_;
    return bytes;
  }
  /// Where `part` starts in these bytes, if it was sliced from them.
  [[nodiscard]] std::optional<std::size_t> offset_of(const Bytes& part) const;

  /// These three throw BadInput unless the range lies inside.
  [[nodiscard]] std::uint8_t at(std::uint64_t index) const;
  [[nodiscard]] Bytes slice(std::uint64_t start, std::uint64_t length) const;
  [[nodiscard]] Bytes from(std::uint64_t start) const;
  /// As much of the range as lies inside.
  [[nodiscard]] Bytes clamp(std::uint64_t start, std::uint64_t length) const;

  [[nodiscard]] bool has_at(std::uint64_t start, std::string_view signature) const {
    return start <= size() && view_.substr(start).starts_with(signature);
  }
  [[nodiscard]] bool starts_with(std::string_view signature) const { return view_.starts_with(signature); }
  [[nodiscard]] bool all_zero() const;

  /// Says that these bytes will not be read again soon, which keeps a pass over a large mapped file small.
  void release() const {
    if (storage_) storage_->release(view_);
  }

  friend bool operator==(const Bytes& left, const Bytes& right);

 private:
  std::shared_ptr<const Storage> storage_;
  std::string_view view_;
  std::uint64_t offset_ = 0;
};

/// Calls `visit` on consecutive windows, releasing each, until it returns false. Tells whether it reached the end.
template <typename Visit>
bool for_each_window(const Bytes& bytes, Visit visit) {
  constexpr std::size_t window_size = 8 * mebibyte;
  for (std::size_t start = 0; start < bytes.size(); start += window_size) {
    const Bytes window = bytes.clamp(start, window_size);
    const bool go_on = visit(window);
    if (bytes.size() > window_size) window.release();
    if (!go_on) return false;
  }
  return true;
}

}  // namespace diffcause
