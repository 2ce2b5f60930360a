#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace diffcause {

/// Asks libmagic about bytes. Safe to share between threads, which libmagic's own handles are not.
class Libmagic {
 public:
  Libmagic();
  ~Libmagic();
  Libmagic(const Libmagic&) = delete;
  Libmagic& operator=(const Libmagic&) = delete;

  /// What `file --brief` prints for an archive or the like. Only its first 4 KiB decide whether it is text.
  [[nodiscard]] std::string description(std::string_view bytes) const;
  /// What `file --brief --mime-encoding` prints: `us-ascii`, `utf-8`, `binary` and so on.
  [[nodiscard]] std::string encoding(std::string_view bytes) const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace diffcause
