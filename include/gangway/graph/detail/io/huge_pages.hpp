#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <sys/mman.h>

namespace gangway::detail {

/// Asks for huge pages, which make random access and first use cheaper. Call it before the memory is written.
inline void advise_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  if (std::align(huge_page, huge_page, start, bytes)) ::madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

/// An empty vector with room for `count` values, on huge pages if it is large.
template <class T>
std::vector<T> large_room(std::size_t count) {
  std::vector<T> values;
  values.reserve(count);
  advise_huge_pages(values.data(), count * sizeof(T));
  return values;
}

template <class T>
std::vector<T> large_vector(std::size_t count) {
  auto values = large_room<T>(count);
  values.resize(count);
  return values;
}

}  // namespace gangway::detail
