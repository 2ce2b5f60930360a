#include "io/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "io/buffer.h"
#include "io/errors.h"
#include "io/reader.h"

namespace diffcause {
namespace {

// Below this, read() is cheaper than setting up and tearing down a mapping.
constexpr std::size_t smallest_mapped_file = 256 * kibibyte;
constexpr std::size_t hole_size = 64 * kibibyte;

class Mapping final : public Storage {
 public:
  Mapping(std::span<char> pages, std::shared_ptr<const void> companion)
      : pages_(pages), companion_(std::move(companion)) {}
  ~Mapping() override { munmap(pages_.data(), pages_.size()); }

  [[nodiscard]] std::string_view view() const { return {pages_.data(), pages_.size()}; }

  void release(std::string_view part) const override {
    if (part.empty()) return;
    const std::size_t start = std::bit_cast<std::uintptr_t>(part.data()) - std::bit_cast<std::uintptr_t>(pages_.data());
    const std::size_t into_page = start % static_cast<std::size_t>(getpagesize());
    madvise(pages_.subspan(start - into_page).data(), into_page + part.size(), MADV_DONTNEED);
  }

 private:
  std::span<char> pages_;
  std::shared_ptr<const void> companion_;
};

int open_unnamed_file() {
  std::string pattern = std::filesystem::temp_directory_path() / "diffcause-XXXXXX";
  const int number = mkostemp(pattern.data(), O_CLOEXEC);
  if (number < 0) throw NoTemporaryFile(errno);
  unlink(pattern.c_str());
  return number;
}

}  // namespace

Descriptor::Descriptor(int number, std::string name) : number_(number), name_(std::move(name)) {
  require(number_ >= 0);
}

Descriptor::~Descriptor() { close(number_); }

void Descriptor::require(bool succeeded) const {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), name_);
}

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
    require(count >= 0);
    bytes.remove_prefix(count);
  }
}

Bytes Descriptor::map(std::size_t size, std::shared_ptr<const void> companion) const {
  if (size == 0) return {};
  void* address = mmap(nullptr, size, PROT_READ, MAP_SHARED, number_, 0);
  require(address != MAP_FAILED);
  const auto mapping =
      std::make_shared<const Mapping>(std::span(static_cast<char*>(address), size), std::move(companion));
  return {mapping, mapping->view()};
}

Bytes Descriptor::read(std::size_t size) const {
  auto buffer = std::make_shared<Buffer>(size);
  std::span<char> space = buffer->space();
  while (!space.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(number_, space.data(), space.size()));
    require(count >= 0);
    if (count == 0) break;
    space = space.subspan(count);
  }
  return freeze(std::move(buffer), size - space.size());
}

Bytes Descriptor::read_when_ready(std::size_t size, const Deadline& deadline) const {
  constexpr int patience_ms = 50;
  auto buffer = std::make_shared<Buffer>(size);
  std::span<char> space = buffer->space();
  while (!space.empty()) {
    if (pollfd request{.fd = number_, .events = POLLIN}; poll(&request, 1, patience_ms) <= 0) {
      if (space.size() < size) break;
      deadline.check();
      continue;
    }
    const ssize_t count = TEMP_FAILURE_RETRY(::read(number_, space.data(), space.size()));
    if (count < 0 && errno == EAGAIN) continue;
    require(count >= 0);
    if (count == 0) break;
    space = space.subspan(count);
  }
  return freeze(std::move(buffer), size - space.size());
}

std::unique_ptr<Stream> open_file(const std::filesystem::path& path, const Deadline& deadline) {
  // Without O_NONBLOCK, opening a FIFO waits for a writer, however long that takes.
  const auto file =
      std::make_shared<const Descriptor>(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK), path);
  struct stat status{};
  file->require(fstat(file->number(), &status) == 0);
  const auto size = static_cast<std::size_t>(status.st_size);
  // Pipes, and the files of /proc, have no size until they are read.
  if (!S_ISREG(status.st_mode)) {
    return stream_from([file, deadline] {
      deadline.check();
      return file->read_when_ready(mebibyte, deadline);
    });
  }
  if (size == 0) return stream_from([file] { return file->read(mebibyte); });
  return stream_of(size < smallest_mapped_file ? file->read(size) : file->map(size));
}

struct SpillFile::Charge {
  explicit Charge(std::shared_ptr<std::atomic<std::uint64_t>> all) : total(std::move(all)) {}
  ~Charge() { *total -= size; }
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;

  std::shared_ptr<std::atomic<std::uint64_t>> total;
  std::uint64_t size = 0;
};

SpillFile::SpillFile(std::shared_ptr<std::atomic<std::uint64_t>> total)
    : descriptor_(open_unnamed_file(), "temporary file"), charge_(std::make_shared<Charge>(std::move(total))) {}

void SpillFile::append(const Bytes& bytes) {
  for (std::size_t start = 0; start < bytes.size(); start += hole_size) {
    const Bytes block = bytes.clamp(start, hole_size);
    if (block.all_zero()) {
      append_zeros(block.size());
      continue;
    }
    descriptor_.require(lseek(descriptor_.number(), static_cast<off_t>(size_), SEEK_SET) >= 0);
    descriptor_.write(block.view());
    size_ += block.size();
    charge_->size += block.size();
    *charge_->total += block.size();
  }
}

void SpillFile::append_zeros(std::uint64_t count) {
  if (holes_.empty() || holes_.back().second != size_) holes_.emplace_back(size_, size_);
  holes_.back().second = size_ += count;
}

Bytes SpillFile::map(std::size_t size) const {
  descriptor_.require(ftruncate(descriptor_.number(), static_cast<off_t>(size)) == 0);
  Bytes whole = descriptor_.map(size, charge_);
  // Reading a hole fills the page cache with zeros. Anonymous memory shares one page of them, and is ten times faster.
  constexpr std::uint64_t huge_page = 2 * mebibyte;
  constexpr std::uint64_t smallest_hole = 8 * huge_page;
  for (const auto& [start, end] : holes_) {
    if (end - start < smallest_hole) continue;
    const Bytes pages =
        whole.slice(align_up(start, huge_page), end / huge_page * huge_page - align_up(start, huge_page));
    void* address = const_cast<char*>(pages.view().data());
    descriptor_.require(mmap(address, pages.size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
                        MAP_FAILED);
    madvise(address, pages.size(), MADV_HUGEPAGE);
  }
  return whole;
}

}  // namespace diffcause
