#pragma once

#include <string>
#include <string_view>

#include "io/bytes.h"

namespace diffcause {

/// The text of a diff. Once it is complete it may move to a temporary file, so that memory does not follow the report.
class DiffText {
 public:
  DiffText() = default;
  DiffText(std::string text) : held_(std::move(text)) {}

  /// `stored` is a copy of the text, in a file.
  void move_to(Bytes stored) {
    stored_ = std::move(stored);
    std::string().swap(held_);
  }

  [[nodiscard]] std::string_view view() const { return stored_.empty() ? held_ : stored_.view(); }
  [[nodiscard]] std::size_t size() const { return view().size(); }
  [[nodiscard]] bool empty() const { return view().empty(); }

  void append(std::string_view more) {
    if (!stored_.empty()) *this = std::string(view());
    held_ += more;
  }

  /// Says that it will not be read again soon.
  void release() const { stored_.release(); }

 private:
  std::string held_;
  Bytes stored_;
};

}  // namespace diffcause
