#include "batch/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "io/errors.h"
#include "io/text.h"

namespace diffcause {
namespace {

class RowReader {
 public:
  RowReader(std::string_view text, char separator)
      : rest_(text), stops_{separator, '\r', '\n'}, blanks_(separator == '\t' ? " " : " \t") {}

  std::optional<Row> next() {
    while (!rest_.empty()) {
      Row row{line_};
      // Excel reads the separator from a line such as `sep=;`.
      const bool is_remark = rest_.starts_with('#') || (line_ == 1 && rest_.starts_with("sep="));
      if (is_remark) {
        take_until("\r\n");
      } else {
        do row.cells.push_back(cell());
        while (skip(stops_.front()));
      }
      skip('\r');
      skip('\n');
      ++line_;
      while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
      if (!row.cells.empty()) return row;
    }
    return std::nullopt;
  }

 private:
  std::string cell() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks_), rest_.size()));
    if (!skip('"')) return std::string(trim_end(take_until(stops_)));
    std::string value;
    for (;; value += '"') {
      value += take_until("\"");
      if (!skip('"')) throw BadInput(fmt::format("line {}: a quote is never closed", line_));
      if (!skip('"')) break;
    }
    line_ += count_newlines(value);
    return value.append(trim_end(take_until(stops_)));
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool skip(char c) {
    const bool found = rest_.starts_with(c);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  std::string_view rest_;
  std::string stops_;
  std::string_view blanks_;
  std::size_t line_ = 1;
};

/// How many of the first rows `separator` cuts into at least three cells, and how many into at least two.
std::pair<int, int> fit_of(std::string_view text, char separator) {
  constexpr int sampled_rows = 100;
  std::pair<int, int> fit;
  RowReader reader(text, separator);
  try {
    std::optional<Row> row;
    for (int i = 0; i < sampled_rows && (row = reader.next()); ++i) {
      fit.first += row->cells.size() >= 3 ? 1 : 0;
      fit.second += row->cells.size() >= 2 ? 1 : 0;
    }
  } catch (const BadInput&) {
    return fit;
  }
  return fit;
}

}  // namespace

std::vector<Row> read_table(std::string_view text) {
  // Of those that fit equally well, the one that is least likely to be part of a cell.
  const char separator = std::ranges::max({'\t', ';', ','}, {}, [text](char c) { return fit_of(text, c); });
  std::vector<Row> rows;
  RowReader reader(text, separator);
  while (std::optional<Row> row = reader.next()) rows.push_back(*std::move(row));
  return rows;
}

}  // namespace diffcause
