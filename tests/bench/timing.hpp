#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <limits>
#include <vector>

namespace support {

template <class Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  asm volatile("" ::: "memory");  // The results count as read, so the compiler cannot drop the work.
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

/// The time of each run in microseconds, after a tenth as many to warm up.
template <class Work>
std::vector<double> microseconds_of_each(int runs, Work&& work) {
  for (int run = 0; run < runs / 10; ++run) work();
  std::vector<double> times(runs);
  for (double& time : times) time = seconds_of(work) * 1e6;
  return times;
}

/// The quickest run is the one that the rest of the machine disturbed least.
template <class Work>
double best_seconds_of(int runs, Work&& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) best = std::min(best, seconds_of(work));
  return best;
}

/// The same for several kinds of work, which take turns so that a slow spell of the machine falls on them all.
template <class... Work>
std::array<double, sizeof...(Work)> best_seconds_in_turns(int runs, Work&&... work) {
  std::array<double, sizeof...(Work)> best;
  best.fill(std::numeric_limits<double>::infinity());
  for (int run = 0; run < runs; ++run) {
    const std::array seconds{seconds_of(work)...};
    for (std::size_t i = 0; i < best.size(); ++i) best[i] = std::min(best[i], seconds[i]);
  }
  return best;
}

}  // namespace support
