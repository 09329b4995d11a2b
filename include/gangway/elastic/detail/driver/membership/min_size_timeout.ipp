#pragma once

#include <gangway/elastic/detail/driver/membership/min_size_timeout.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void shortage::endure(registry& job, const role_tally& tally, int needed, int available) {
  if (!since_) {
    since_ = job.now;
    announced_ = false;
  }
  const std::string& name = tally.sizes.name;
  const duration waited = job.now - *since_;
  if (tally.forgone > 0 && tally.sizes.max_workers - tally.forgone < needed - tally.sizes.spares) {
    job.stop(
        wire_error{errc::job_failed,
                   fmt::format("role {} needs {}, but {} gone and {} not replaced", name, counted(needed, "worker"),
                               tally.forgone == 1 ? "1 has" : fmt::format("{} have", tally.forgone),
                               tally.forgone == 1 ? "is" : "are")});
  } else if (waited >= job.options.elastic_timeout) {
    job.stop(wire_error{
        errc::job_failed,
        fmt::format("role {} needs {}, and has only {} after {:g} s{}", name, counted(needed, "worker"), available,
                    in_seconds(job.options.elastic_timeout), tally.lack.empty() ? "" : ": " + tally.lack)});
  } else if (waited >= worth_telling && !std::exchange(announced_, true)) {
    job.record("waiting_for_workers", {{"role", name}, {"needed", needed}, {"available", available}});
    if (!tally.lack.empty()) job.record("placement_pending", {{"role", name}, {"cause", tally.lack}});
  }
}

}  // namespace gangway::detail::control
