// SQLite databases: the header, then the schema and rows as SQL. The library reads a private copy in memory, with the
// precautions that its documentation lists for untrusted files.

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>

#include "formats/data/common.h"
#include "formats/data/sqlite/unused.h"
#include "io/errors.h"
#include "io/plugin.h"
#include "io/reader.h"
#include "io/regex.h"
#include "io/text.h"
#include "io/workspace.h"

namespace diffcause {
namespace {

constexpr std::size_t header_size = 100;

std::string in_quotes(std::string_view text, char quote) {
  std::string out(1, quote);
  for (const char c : text) out.append(c == quote ? 2 : 1, c);
  return out + quote;
}

std::string_view column_bytes(sqlite3_stmt* row, int column) {
  // Asking for text first converts UTF-16.
  if (sqlite3_column_type(row, column) != SQLITE_BLOB) sqlite3_column_text(row, column);
  const auto* data = static_cast<const char*>(sqlite3_column_blob(row, column));
  return data == nullptr ? "" : std::string_view(data, static_cast<std::size_t>(sqlite3_column_bytes(row, column)));
}

std::string literal(sqlite3_stmt* row, int column) {
  switch (sqlite3_column_type(row, column)) {
    case SQLITE_NULL: return "NULL";
    case SQLITE_INTEGER: return std::to_string(sqlite3_column_int64(row, column));
    case SQLITE_FLOAT: return fmt::format("{:#}", sqlite3_column_double(row, column));
    case SQLITE_BLOB: return "X'" + to_hex(column_bytes(row, column)) + "'";
    default: return in_quotes(column_bytes(row, column), '\'');
  }
}

/// Whether the first column of a table names what its second holds.
bool is_key_and_value(sqlite3_stmt* row) {
  static const Regex says_nothing(R"((?i)^(..?|.*val(ue)?|data|content|text|setting)$)");
  return sqlite3_column_count(row) == 3 && says_nothing.found_in(sqlite3_column_name(row, 2));
}

/// The text of a dump, and the readings of some of its lines.
class Sql {
 public:
  explicit Sql(std::span<const Range> wanted = {}) : readings(wanted.size()), wanted_(wanted) {}

  void add(std::string_view piece, Use use, std::string_view table = {}, std::string_view name = {}) {
    const std::size_t begin = text.size();
    text += piece;
    while (next_ < wanted_.size() && wanted_[next_].end <= begin) ++next_;
    for (std::size_t i = next_; i < wanted_.size() && wanted_[i].begin < text.size(); ++i) {
      const std::size_t start = wanted_[i].begin;
      const std::string key = table.empty() ? "" : fmt::format("{}/{}", table.substr(0, 100), name.substr(0, 100));
      readings[i].push_back({std::max(begin, start) - start, std::min(text.size(), wanted_[i].end) - start, use, key,
                             table.empty() ? "it decides what the database holds" : "it is stored under " + key});
    }
  }

  std::string text;
  std::vector<Reading> readings;

 private:
  std::span<const Range> wanted_;
  std::size_t next_ = 0;
};

class Database {
 public:
  Database(const Bytes& bytes, const Deadline& deadline)
      : copy_(bytes.unsigned_view().begin(), bytes.unsigned_view().end()),
        deadline_(deadline),
        ticks_left_(1000 + std::ssize(copy_) / 10),
        largest_dump_(mebibyte + 32 * bytes.size()) {
    // A database in memory cannot be in WAL mode.
    for (const std::size_t version : {18U, 19U}) copy_[version] = copy_[version] == 2 ? 1 : copy_[version];
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(":memory:", &opened);
    handle_.reset(opened);
    if (status != SQLITE_OK) fail();
    sqlite3_db_config(opened, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    for (const int feature :
         {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW})
      sqlite3_db_config(opened, feature, 0, nullptr);
    sqlite3_drop_modules(opened, nullptr);
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH,
                  static_cast<int>(std::min(2 * bytes.size() + 64 * kibibyte, 512 * mebibyte)));
    sqlite3_progress_handler(opened, 1000, [](void* self) { return static_cast<Database*>(self)->must_stop(); }, this);
    const auto size = static_cast<sqlite3_int64>(copy_.size());
    if (sqlite3_deserialize(opened, "main", copy_.data(), size, size, SQLITE_DESERIALIZE_READONLY) != SQLITE_OK) fail();
    for_each_row("PRAGMA cell_size_check=ON", [](sqlite3_stmt*) {});
  }

  /// Throws if the library finds any fault, for then indexes may hold what the tables do not.
  void dump(Sql& out) {
    std::vector<std::string> tables;
    // Triggers fire in an order that depends on when they were made.
    for_each_row(
        "SELECT name, sql, type = 'table' AND rootpage > 0 FROM sqlite_master "
        "ORDER BY CASE type WHEN 'trigger' THEN rowid ELSE 0 END, name",
        [&](sqlite3_stmt* row) {
          if (!column_bytes(row, 1).empty()) out.add(std::string(column_bytes(row, 1)) + ";\n", Use::executed);
          if (sqlite3_column_int(row, 2) != 0) tables.emplace_back(column_bytes(row, 0));
        });
    for (const std::string& table : tables) dump_rows(table, out);
    for_each_row("PRAGMA integrity_check(1)", [](sqlite3_stmt* row) {
      if (column_bytes(row, 0) != "ok") throw BadInput(std::string(column_bytes(row, 0)));
    });
  }

  std::vector<std::uint32_t> root_pages() {
    std::vector<std::uint32_t> roots = {1};
    for_each_row("SELECT rootpage FROM sqlite_master WHERE rootpage > 0", [&roots](sqlite3_stmt* row) {
      roots.push_back(static_cast<std::uint32_t>(sqlite3_column_int64(row, 0)));
    });
    return roots;
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  [[noreturn]] void fail() const {
    deadline_.check();
    throw BadInput(sqlite3_errmsg(handle_.get()));
  }

  int must_stop() { return --ticks_left_ <= 0 || deadline_.passed() ? 1 : 0; }

  Statement prepare(const std::string& sql) {
    sqlite3_stmt* statement = nullptr;
    sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr);
    return {statement, sqlite3_finalize};
  }

  void for_each_row(const std::string& sql, const std::function<void(sqlite3_stmt*)>& visit) {
    const Statement statement = prepare(sql);
    if (!statement) fail();
    for (int status = sqlite3_step(statement.get()); status != SQLITE_DONE; status = sqlite3_step(statement.get())) {
      if (status != SQLITE_ROW) fail();
      visit(statement.get());
    }
  }

  /// A query can see a row's id, so one that does not simply follow the last is shown.
  void dump_rows(const std::string& name, Sql& out) {
    const std::string table = in_quotes(name, '"');
    std::optional<bool> has_keys;
    const bool has_ids = prepare("SELECT _rowid_ FROM " + table) != nullptr;
    std::uint64_t next_id = 1;
    for_each_row(
        fmt::format("SELECT {}, * FROM {} NOT INDEXED", has_ids ? "_rowid_" : "0", table), [&](sqlite3_stmt* row) {
          if (!has_keys) has_keys = is_key_and_value(row);
          const bool has_key = *has_keys && sqlite3_column_type(row, 1) == SQLITE_TEXT;
          out.text += "INSERT INTO " + table + " VALUES(";
          for (int i = 1; i < sqlite3_column_count(row); ++i) {
            if (i > 1) out.text += ',';
            const std::string value = literal(row, i);
            out.add(value, Use::setting, name, has_key && i == 2 ? column_bytes(row, 1) : sqlite3_column_name(row, i));
            if (out.text.size() > largest_dump_) throw BadInput("the rows are far larger than the file");
          }
          const auto id = static_cast<std::uint64_t>(sqlite3_column_int64(row, 0));
          out.text += ");";
          if (has_ids && id != next_id)
            out.add(fmt::format(" -- rowid {}", static_cast<std::int64_t>(id)), Use::executed);
          out.text += '\n';
          next_id = id + 1;
        });
  }

  std::vector<unsigned char> copy_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
  Deadline deadline_;
  std::int64_t ticks_left_;
  std::size_t largest_dump_;
};

Sql dump_of(const Bytes& pages, const Deadline& deadline, std::span<const Range> wanted) {
  Sql sql(wanted);
  try {
    Database(pages, deadline).dump(sql);
  } catch (const BadInput& error) {
    sql.add(fmt::format("-- Not read in full ({}): {}\n", error.what(), fingerprint(pages.from(header_size))),
            Use::executed);
  }
  return sql;
}

Dump unused_space(const Bytes& pages, std::uint64_t page_size, const Deadline& deadline) try {
  return {Bytes(sqlite_unused_bytes(pages, page_size, Database(pages, deadline).root_pages()))};
} catch (const BadInput&) {
  return {pages.from(header_size)};
}

struct HeaderField {
  std::size_t width;
  Kind kind;
  const char* name;
};

/// Counters and free pages follow from any edit, so they are a cause only where the rows are equal.
constexpr std::array<HeaderField, 21> header_layout = {{
    {2, Kind::serialization, "page size"},
    {2, Kind::content, "write and read versions"},
    {1, Kind::serialization, "reserved bytes in a page"},
    {3, Kind::content, "payload fractions"},
    {4, Kind::echo, "change counter"},
    {4, Kind::echo, "pages"},
    {4, Kind::echo, "first free page"},
    {4, Kind::echo, "free pages"},
    {4, Kind::echo, "schema cookie"},
    {4, Kind::content, "schema format"},
    {4, Kind::content, "default cache size"},
    {4, Kind::content, "largest root page, for auto-vacuum"},
    {4, Kind::content, "text encoding"},
    {4, Kind::content, "user version"},
    {4, Kind::content, "incremental vacuum"},
    {4, Kind::content, "application id"},
    {8, Kind::content, "reserved"},
    {8, Kind::content, "reserved"},
    {4, Kind::content, "reserved"},
    {4, Kind::echo, "version valid for"},
    {4, Kind::toolchain, "SQLite version"},
}};

void describe(const File& file, Description& out) {
  Reader reader(file.bytes, std::endian::big);
  const std::uint64_t stated_page_size = reader.seek(16).u16();
  const std::uint64_t page_size = stated_page_size == 1 ? 65536 : stated_page_size;
  const std::uint64_t stated_size = page_size * reader.seek(28).u32();
  const bool size_is_valid = stated_size >= header_size && file.bytes.slice(24, 4) == file.bytes.slice(92, 4);
  const Bytes pages = size_is_valid ? file.bytes.clamp(0, stated_size) : file.bytes;
  Fields header;
  reader.seek(16);
  for (const auto& [width, kind, name] : header_layout)
    header.push_back({kind, name, std::to_string(reader.number(width))});
  out.views.push_back(fields_view("header", std::move(header)));

  const Deadline deadline = file.workspace.deadline();
  out.views.push_back({.title = "unused space, without zeros and copies of rows",
                       .name = "unused space",
                       .kind = Kind::content,
                       .depends_on = {pages},
                       .dump = [=] { return unused_space(pages, page_size, deadline); }});
  const View sql{
      .text = [=] { return dump_of(pages, deadline, {}).text; },
      .read = [=](std::string_view, std::span<const Range> lines) { return dump_of(pages, deadline, lines).readings; }};
  Member rows = decoded_part("schema and rows", pages, sql, Kind::serialization);
  // The rows and the unused space are both compared, so this adds only how they are laid out.
  rows.header = {pages.from(header_size)};
  rows.fields = [pages] { return Fields{{Kind::echo, "pages, used and free", fingerprint(pages.from(header_size))}}; };
  out.members.push_back(std::move(rows));
}

}  // namespace

}  // namespace diffcause

DIFFCAUSE_PLUGIN diffcause::Describe diffcause_plugin = diffcause::describe;
