#pragma once

#include <gangway/cluster/environment.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail {

inline launcher_env required_place() {
  auto place = detect_launcher();
  if (!place) {
    fail(errc::bad_input, "this process has no rank: start it through {}, or set RANK and WORLD_SIZE",
         variable("SLURM_JOB_ID") ? "srun (a batch script or the shell of salloc is no task)"
                                  : "mpirun, srun or torchrun");
  }
  if (place->size > 1 && place->way != meeting_by::file) {
    if (place->host.empty() && (place->local_size != place->size || place->way == meeting_by::agent_store)) {
      fail(errc::bad_input, "MASTER_ADDR is not set: in every process, set it to the address of rank 0's host");
    }
    if (place->port == 0) {
      fail(errc::bad_input, "MASTER_PORT is not set: in every process, set it to a free port of rank 0's host");
    }
  }
  return *place;
}

inline process_group form_group_of_one(any_transport transport, const group_options& options) {
  store::memory store;
  return form_group(transport, {.secret = secret::random(), .address = loopback_address(), .options = options}, store);
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE bool has_group_environment() {
  try {
    return detail::detect_launcher().has_value();
  } catch (const error&) {
    return true;  // `join_from_environment` will say what is wrong with it.
  }
}

GANGWAY_INLINE process_group join_from_environment(any_transport transport, const group_options& options) {
  const detail::launcher_env place = detail::required_place();
  if (place.size == 1) return detail::form_group_of_one(transport, options);
  membership self{.rank = place.rank, .size = place.size, .secret = secret::from_environment(), .options = options};
  // Jobs of one user share the secret, and so need more to tell them apart.
  self.job = place.launch.empty() ? std::to_string(place.port) : detail::short_digest(place.launch);

  const deadline until = options.join_timeout;
  const auto chosen = detail::chosen_address();
  const auto offered = detail::offered_addresses(place, chosen);
  std::optional<detail::meeting> meeting{std::in_place, place, self, offered, until};
  store::tcp store = meeting->connect();
  self.address = chosen.value_or(detail::network_choice{store, place, until}.address(offered));
  process_group group = form_group(transport, self, store);

  // The meeting is over before anybody goes on, so that another group can meet in the same way.
  group.barrier();
  meeting.reset();
  group.barrier();
  return group;
}

}  // namespace gangway
