#pragma once

#include <cstdint>

#include <fmt/format.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/error.hpp>

namespace gangway::detail::control {

/// Tells a loop that catches its group's failure and goes on from one that makes a few calls while it unwinds.
class swallowed_errors {
 public:
  /// Takes the number of calls that have failed so far. Returns true once it has risen in three different seconds.
  bool is_looping(clock::time_point now, std::uint64_t failed_calls) {
    if (failed_calls == failed_calls_ || now < next_look_) return false;
    failed_calls_ = failed_calls;
    next_look_ = now + std::chrono::seconds{1};
    return ++rises_ >= 3;
  }

 private:
  std::uint64_t failed_calls_ = 0;
  clock::time_point next_look_;
  int rises_ = 0;
};

inline error swallowed_failure(int rank, const error& failure) {
  return {errc::invalid_argument,
          fmt::format("rank {}'s loop has caught its group's error and gone on, but must let it reach worker.elastic, "
                      "which regroups. The error was: {}",
                      rank, failure.what()),
          rank};
}

}  // namespace gangway::detail::control
