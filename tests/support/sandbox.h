#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <string>
#include <string_view>

namespace diffcause {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

struct ByteEdit {
  std::string result;
  std::string how;
};

/// Flips a bit, or inserts or deletes a byte.
ByteEdit edit_one_byte(std::string bytes, std::mt19937& random);

std::filesystem::path make_temporary_folder();

/// A fixture with a temporary folder, in which tests make their inputs with real tools and run the real program.
class Sandbox : public testing::Test {
 public:
  Sandbox();
  ~Sandbox() override;
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  static std::filesystem::path source_folder();
  [[nodiscard]] std::filesystem::path path(std::string_view name) const { return folder_ / "work" / name; }
  /// Makes the folders on the way too.
  void write(std::string_view name, std::string_view content) const;
  [[nodiscard]] std::string read(std::string_view name) const;

  /// Runs a bash script in the folder, in the C locale and UTC. The program is on its PATH as `diffcause`.
  [[nodiscard]] Outcome run(std::string_view script) const;
  /// The same, for a script that must succeed. Returns its output.
  std::string sh(std::string_view script) const;

  /// The text report on two inputs, which must differ without a word on stderr.
  [[nodiscard]] std::string report(std::string_view arguments) const;
  /// The verdict and the sorted causes, such as `real-change: archive-mtime content`.
  [[nodiscard]] std::string verdict(std::string_view arguments) const;

  /// Edits one byte at a time in `right`, at `tries` seeded places, and expects each edit to change the report.
  void expect_no_byte_hides(std::string_view left, std::string_view right, int tries = 60) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace diffcause
