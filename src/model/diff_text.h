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

  void append(DiffText more) {
    if (empty()) {
      *this = std::move(more);
      return;
    }
    if (!stored_.empty()) *this = std::string(view());
    held_ += more.view();
  }

  /// What `render` makes of the text, which is not expected to be read again soon.
  template <typename Render>
  [[nodiscard]] std::string rendered_by(Render render) const {
    std::string text(render(view()));
    stored_.release();
    return text;
  }

 private:
  std::string held_;
  Bytes stored_;
};

}  // namespace diffcause
