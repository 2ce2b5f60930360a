#include "io/buffer.h"

#include <sys/mman.h>

#include <memory>
#include <new>

#include "io/reader.h"

namespace diffcause {
namespace {

// Large buffers get huge pages of their own: faulting in 4 KiB at a time costs a tenth of what xz does.
constexpr std::size_t huge_page = 2 * mebibyte;

}  // namespace

Buffer::Buffer(std::size_t size) {
  if (size < huge_page) {
    space_ = {std::allocator<char>().allocate(size), size};
    return;
  }
  void* address = mmap(nullptr, align_up(size, huge_page), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) throw std::bad_alloc();
  madvise(address, align_up(size, huge_page), MADV_HUGEPAGE);
  space_ = {static_cast<char*>(address), size};
}

Buffer::~Buffer() {
  if (space_.size() < huge_page) {
    std::allocator<char>().deallocate(space_.data(), space_.size());
  } else {
    munmap(space_.data(), align_up(space_.size(), huge_page));
  }
}

Bytes freeze(std::shared_ptr<const Buffer> buffer, std::size_t size) {
  const std::string_view view(buffer->space().first(size).data(), size);
  return {std::move(buffer), view};
}

}  // namespace diffcause
