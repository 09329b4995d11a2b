#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <sys/mman.h>

namespace gangway::detail {

/// Reusable memory that is not initialized. It asks for huge pages, which make random access and first use cheaper.
template <class T>
class large_buffer {
 public:
  /// The content is lost if the buffer has to grow.
  std::span<T> first(std::size_t count) {
    if (count > capacity_) allocate(count);
    return {values_.get(), count};
  }

  T* data() const { return values_.get(); }

 private:
  void allocate(std::size_t count) {
    constexpr std::size_t huge_page = 2 << 20;
    values_.reset();
    capacity_ = 0;
    values_ = std::make_unique_for_overwrite<T[]>(count);
    capacity_ = count;
    void* start = values_.get();
    std::size_t bytes = count * sizeof(T);
    if (std::align(huge_page, huge_page, start, bytes)) ::madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }

  std::unique_ptr<T[]> values_;
  std::size_t capacity_ = 0;
};

}  // namespace gangway::detail
