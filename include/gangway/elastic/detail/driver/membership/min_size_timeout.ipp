#pragma once

#include <string>
#include <utility>

#include <gangway/core/detail/counted.hpp>
#include <gangway/elastic/detail/driver/membership/min_size_timeout.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void min_size_timeout::check(driver_state& job, const role_counters& counters, int needed,
                                            int available) {
  constexpr duration announce_after = std::chrono::seconds{2};
  if (!since_) {
    since_ = job.now;
    announced_ = false;
  }
  if (job.is_paused) since_ = job.now;
  const auto give_up = [&](std::string why) {
    job.lacked_workers |= !job.stopping;
    job.stop(wire_error{errc::job_failed, std::move(why)});
  };
  const role& config = counters.config;
  const std::string& reason = counters.pending_reason;
  const int gone = counters.not_replaced;
  const duration waited = job.now - *since_;
  if (gone > 0 && config.max_workers - gone < needed - config.spares) {
    give_up(fmt::format("role {} needs {}, but {} {} gone and {} not replaced", config.name, counted(needed, "worker"),
                        gone, gone == 1 ? "has" : "have", gone == 1 ? "is" : "are"));
  } else if (waited >= job.options.elastic_timeout) {
    give_up(fmt::format("role {} needs {}, and has only {} after {:g} s{}", config.name, counted(needed, "worker"),
                        available, in_seconds(job.options.elastic_timeout), reason.empty() ? "" : ": " + reason));
  } else if (waited >= announce_after && !std::exchange(announced_, true)) {
    job.emit("waiting_for_workers", {{"role", config.name}, {"needed", needed}, {"available", available}});
    if (!reason.empty()) job.emit("placement_pending", {{"role", config.name}, {"cause", reason}});
  }
}

}  // namespace gangway::detail::control
