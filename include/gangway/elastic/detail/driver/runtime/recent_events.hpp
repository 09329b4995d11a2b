#pragma once

#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/event.hpp>

namespace gangway::detail::control {

/// The latest events, for `job_status`. The driver's events and the workers' have separate limits, so that a worker
/// that emits often cannot push out the driver's.
class recent_events {
 public:
  static constexpr std::size_t max_from_driver = 20;
  static constexpr std::size_t max_from_workers = 5;

  void add(event what, bool is_from_worker);

  /// Oldest first.
  std::vector<event> list() const;

 private:
  struct entry {
    event what;
    bool is_from_worker;
  };

  std::deque<entry> entries_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/runtime/recent_events.ipp>
#endif
