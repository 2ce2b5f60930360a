#pragma once

// What a batch is to compare.

#include <filesystem>
#include <string>
#include <vector>

namespace diffcause {

struct Pair {
  std::string name;
  /// Empty for the one of two directories that lacks the file.
  std::string left;
  std::string right;
  std::string problem;  ///< what is wrong with its line of the list, if anything
  std::string stem;     ///< of its result files; no other pair has it, in any letter case
  /// In two directories, and not named by the user. If it is a link, it is then not followed.
  bool was_found = false;
};

struct PairList {
  std::vector<Pair> pairs;
  std::filesystem::path base;  ///< what relative paths start from
  std::vector<std::string> warnings;
};

/// `-` is standard input. Throws std::runtime_error, naming the list, if it holds no pairs that can be told apart.
PairList read_pair_list(const std::string& path);

/// Pairs the files at any depth of two directories by their relative paths. Throws std::system_error.
PairList pair_directories(const std::filesystem::path& left, const std::filesystem::path& right);

/// One of `count` parts of a list, numbered from 1.
struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;

  /// It goes by the name alone, so that a pair stays in its shard when the list grows or is sorted.
  [[nodiscard]] bool holds(const Pair& pair) const;
};

}  // namespace diffcause
