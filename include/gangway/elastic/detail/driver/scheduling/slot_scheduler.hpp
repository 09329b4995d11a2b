#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/role_demand.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>

namespace gangway::detail::control {

/// One round of hiring in a job without resources: workers take the oldest hosts' lowest free slots.
class slot_hiring {
 public:
  slot_hiring(const vacancies& open, host_roll& hosts) : job_{open.job}, open_{open}, hosts_{hosts} {}

  /// Every role gets its minimum before any gets more.
  void fill();

 private:
  void hire(std::size_t role, std::int64_t count);

  registry& job_;
  const vacancies& open_;
  host_roll& hosts_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/slot_scheduler.ipp>
#endif
