// What passes between a driver that can be replaced and the host's command that has elected it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include <gangway/core/deadline.hpp>

namespace gangway::detail::control {

/// What a successor needs to know and cannot learn from the agents and workers. Only drivers read the two parts.
struct saved_record {
  std::string state;      ///< Kept beside the lease.
  std::string output;     ///< What the workers have published, of any size. Mirrored to the other hosts.
  bool is_final = false;  ///< The job has its outcome. The driver may now close its port and still be alive.
};

/// One driver's time in charge of a run.
struct driver_term {
  std::uint64_t epoch = 0;  ///< 1 for a run's first driver, and more for each later one. 0 in a job with no arbiter.
  std::string run;          ///< A random ID, the same for all of the run's drivers.
  std::optional<saved_record> inherited;  ///< The last record saved in this run, if any was.
  /// After an outage of the arbiter: how much longer hosts may need to reach it, and so to be listed and to join.
  duration time_to_return{};
  std::size_t max_state_bytes = std::numeric_limits<std::size_t>::max();  ///< Of a `saved_record`.
};

/// The effect that saves the record. Serial numbers rise, and only the latest of several that wait may be saved. The
/// answer comes once no other driver can take over without this record, and never if one already has.
struct save_record {
  std::uint64_t serial = 0;
  saved_record record;
};

}  // namespace gangway::detail::control
