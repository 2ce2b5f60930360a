#include "formats/archive/tar_sparse.h"

#include "io/errors.h"
#include "io/reader.h"
#include "io/text.h"
#include "io/workspace.h"

namespace diffcause::tar {
namespace {

/// Offsets and lengths, in turn.
using Map = std::vector<std::uint64_t>;

constexpr std::size_t number_size = 12;
constexpr std::size_t block_map_size = 504;  // then a byte that says whether another block follows
// Holes cost no space, but reading them takes time.
constexpr std::uint64_t largest_sparse_file = std::uint64_t{1} << 40U;

std::uint64_t decimal(std::string_view text) {
  const std::optional<std::uint64_t> number = parse_unsigned(text);
  if (!number) throw BadInput("the map of a sparse file is malformed");
  return *number;
}

Map map_in_blocks(const Entry& entry) {
  Map map;
  const auto add = [&map](std::string_view numbers) {
    for (; numbers.size() >= number_size && numbers.front() != '\0'; numbers.remove_prefix(number_size)) {
      map.push_back(parse_number(numbers.substr(0, number_size)));
    }
  };
  add(entry.header.raw(at::gnu_sparse_map));
  for (std::size_t start = 0; start < entry.sparse_map.size(); start += block_size) {
    add(std::string_view(entry.sparse_map).substr(start, block_map_size));
  }
  return map;
}

Map map_in_records(const Entry& entry) {
  Map map;
  for (const Extension& extension : entry.extensions) {
    for (const auto& [key, value] : extension.records) {
      if (key != "GNU.sparse.offset" && key != "GNU.sparse.numbytes" && key != "GNU.sparse.map") continue;
      for (const std::string_view number : split(value, ',')) map.push_back(decimal(number));
    }
  }
  return map;
}

Map take_map_from_data(Entry& entry, Bytes& stored) {
  Reader reader(stored);
  const auto next_line = [&] {
    const std::uint64_t number = decimal(reader.text(stored.view().find('\n', reader.position()) - reader.position()));
    reader.skip(1);
    return number;
  };
  Map map;
  for (std::uint64_t pieces = next_line(); pieces > 0; --pieces) {
    map.push_back(next_line());
    map.push_back(next_line());
  }
  entry.sparse_map = stored.slice(0, align_up(reader.position(), block_size)).view();
  stored = stored.from(entry.sparse_map.size());
  return map;
}

}  // namespace

void read_sparse_blocks(StreamReader& input, Entry& entry) {
  for (bool more = entry.header.raw(at::gnu_sparse_map).back() != '\0'; more;) {
    const Bytes block = input.take(block_size);
    entry.sparse_map += block.view();
    more = block.size() == block_size && block.at(block_map_size) != 0;
  }
}

Bytes expand_sparse(Entry& entry, Bytes stored, std::uint64_t real_size, Workspace& workspace) {
  Map map;
  if (entry.header.type() == 'S') {
    map = map_in_blocks(entry);
  } else if (entry.pax("GNU.sparse.major") == "1") {
    map = take_map_from_data(entry, stored);
  } else if (entry.pax("GNU.sparse.size")) {
    map = map_in_records(entry);
  } else {
    return stored;
  }
  if (real_size > largest_sparse_file) throw BadInput("a sparse file is over the limit of 1 TiB");

  Reader pieces(stored);
  Collector file(workspace);
  for (std::size_t i = 0; i + 1 < map.size(); i += 2) {
    if (map[i] < file.size() || map[i] > real_size) throw BadInput("the pieces of a sparse file are out of order");
    file.append_zeros(map[i] - file.size());
    file.append(pieces.bytes(map[i + 1]));
  }
  if (!pieces.at_end() || file.size() > real_size) throw BadInput("the map of a sparse file does not match its data");
  file.append_zeros(real_size - file.size());
  return file.finish();
}

}  // namespace diffcause::tar
