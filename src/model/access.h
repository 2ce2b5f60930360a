#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace diffcause {

/// A user or a group. An archive may state its number, its name, both or neither.
struct Account {
  std::optional<std::uint64_t> id;
  std::string name;

  friend std::strong_ordering operator<=>(const Account&, const Account&) = default;
};

/// Who may do what with a member, once it is unpacked.
struct Access {
  std::uint32_t mode = 0;  ///< with the type bits
  Account user;
  Account group;

  friend bool operator==(const Access&, const Access&) = default;
};

}  // namespace diffcause
