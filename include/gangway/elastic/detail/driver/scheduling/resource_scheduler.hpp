#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/scheduling/allocations.hpp>
#include <gangway/elastic/detail/driver/scheduling/role_demand.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>

namespace gangway::detail::control {

/// One round of hiring in a job with resources. Every host needs its agent first, since only that knows what is there.
class ledger_hiring {
 public:
  ledger_hiring(const vacancies& open, host_roll& hosts, placer& ledger);

  /// Every role gets its minimum before any gets more.
  void fill();

 private:
  /// Starts the missing agents, and brings the ledger up to date. False while the first ones are worth waiting for.
  bool survey_hosts();

  /// Those that wait out a back-off. Nothing if one ends so soon that waiting for it is better than placing around it.
  std::optional<std::set<std::string>> resting_hosts();

  void seat_workers(std::size_t role, std::int64_t count, const std::set<std::string>& resting);

  void note_lack(std::size_t role);

  registry& job_;
  const vacancies& open_;
  host_roll& hosts_;
  placer& ledger_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/scheduling/resource_scheduler.ipp>
#endif
