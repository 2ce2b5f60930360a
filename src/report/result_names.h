#pragma once

// How the files of a package are named in a folder of results: a batch writes them, and triage reads them.

#include <string>
#include <string_view>

namespace diffcause {

constexpr std::string_view explanation_suffix = ".explain.json";
constexpr std::string_view failure_suffix = ".failed.json";
constexpr std::string_view text_report_suffix = ".report.txt";
constexpr std::string_view html_report_suffix = ".report.html";
constexpr std::string_view json_report_suffix = ".report.json";

/// `text` with `%XX` for each byte other than letters, digits and those in `kept`.
std::string percent_encoded(std::string_view text, std::string_view kept);
std::string percent_decoded(std::string_view text);

/// What a package's file names start with. It is short ASCII, has no slash, and cannot pass for a hidden file or an
/// option. Different names give different stems. The first `hidden_letters` letters are encoded too.
std::string stem_for(std::string_view name, std::size_t hidden_letters = 0);

}  // namespace diffcause
