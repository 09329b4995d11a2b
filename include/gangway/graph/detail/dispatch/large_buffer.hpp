#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <gangway/graph/detail/io/huge_pages.hpp>

namespace gangway::detail {

/// Reusable memory that is not initialized. It asks for huge pages.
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
    values_.reset();
    capacity_ = 0;
    values_ = std::make_unique_for_overwrite<T[]>(count);
    capacity_ = count;
    advise_huge_pages(values_.get(), count * sizeof(T));
  }

  std::unique_ptr<T[]> values_;
  std::size_t capacity_ = 0;
};

}  // namespace gangway::detail
