#pragma once

#include <algorithm>
#include <chrono>
#include <limits>

namespace support {

template <class Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  asm volatile("" ::: "memory");  // The results count as read, so the compiler cannot drop the work.
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

/// The quickest run is the one that the rest of the machine disturbed least.
template <class Work>
double best_seconds_of(int runs, Work&& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) best = std::min(best, seconds_of(work));
  return best;
}

}  // namespace support
