#pragma once

#include <memory>
#include <vector>

#include <gangway/elastic/detail/driver/membership/exit_handler.hpp>
#include <gangway/elastic/detail/driver/membership/job_ending.hpp>
#include <gangway/elastic/detail/driver/membership/role_rendezvous.hpp>
#include <gangway/elastic/detail/driver/services/registration_service.hpp>

namespace gangway::detail::control {

/// The components of a `driver_machine` whose state passes from one driver to the next.
struct driver_parts {
  const driver_setup& setup;
  driver_state& job;
  scheduler& scheduling;
  failure_tracker& failures;
  exit_handler& exits;
  job_ending& ending;
  join_service& joins;
  placement_service* placements;  ///< Null in a job without resources.
  std::unique_ptr<restart_group>& gang;
  std::vector<role_rendezvous>& rendezvous;
};

}  // namespace gangway::detail::control
