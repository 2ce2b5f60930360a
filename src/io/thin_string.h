#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace diffcause {

/// A string in the room of one pointer, for records that come by the million and nearly always leave it empty.
class ThinString {
 public:
  ThinString() = default;
  ThinString(std::string text) : text_(text.empty() ? nullptr : std::make_unique<std::string>(std::move(text))) {}
  ThinString(const char* text) : ThinString(std::string(text)) {}
  ThinString(const ThinString& other) : ThinString(std::string(other.view())) {}
  ThinString(ThinString&&) = default;
  ThinString& operator=(ThinString other) {
    text_ = std::move(other.text_);
    return *this;
  }
  ~ThinString() = default;

  [[nodiscard]] bool empty() const { return !text_; }
  [[nodiscard]] std::size_t size() const { return view().size(); }
  [[nodiscard]] std::string_view view() const { return text_ ? *text_ : std::string_view(); }

  friend bool operator==(const ThinString& left, const ThinString& right) { return left.view() == right.view(); }

 private:
  std::unique_ptr<std::string> text_;
};

}  // namespace diffcause
