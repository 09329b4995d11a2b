#pragma once

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/cluster/detail/listen_address.hpp>
#include <gangway/cluster/detail/rendezvous_store.hpp>
#include <gangway/cluster/detail/store_locator.hpp>
#include <gangway/cluster/environment.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail {

/// Throws, with the remedy, unless the environment has all that forming a group needs.
inline launcher_env require_launcher_env() {
  auto env = read_launcher_env();
  if (!env) {
    fail(errc::bad_input, "this process has no rank: start it through {}, or set RANK and WORLD_SIZE",
         variable("SLURM_JOB_ID") ? "srun (a batch script or the shell of salloc is not a task)"
                                  : "mpirun, srun or torchrun");
  }
  if (env->size > 1 && env->method != rendezvous_method::file) {
    if (env->host.empty() && (env->local_size != env->size || env->method == rendezvous_method::torchrun_store)) {
      fail(errc::bad_input, "MASTER_ADDR is not set: in every process, set it to the address of rank 0's host");
    }
    if (env->port == 0) {
      fail(errc::bad_input, "MASTER_PORT is not set: in every process, set it to a free port of rank 0's host");
    }
  }
  return *env;
}

/// `gangway run` passes --port-range and --no-encryption to a gang in this way.
inline group_options with_network_variables(group_options options) {
  if (const auto range = variable("GANGWAY_PORT_RANGE"); range && options.ports.is_any()) {
    options.ports = port_range::parse(*range);
  }
  options.ports.validate();
  if (variable("GANGWAY_NO_ENCRYPTION") == "1") options.encrypt = false;
  return options;
}

inline process_group form_group_of_one(any_transport transport, const group_options& options) {
  store::memory store;
  return form_group(transport, {.secret = secret::random(), .address = loopback_address(), .options = options}, store);
}

GANGWAY_INLINE launcher_group join_launcher_group(any_transport transport, const group_options& given) {
  const group_options options = with_network_variables(given);
  const launcher_env env = require_launcher_env();
  if (env.size == 1) return {form_group_of_one(transport, options), loopback_address()};
  membership self{.rank = env.rank, .size = env.size, .secret = secret::from_environment(), .options = options};
  // A user's jobs share one secret, so the job name is what tells them apart.
  self.job = env.launch_id.empty() ? std::to_string(env.port) : short_digest(env.launch_id);

  const deadline until = options.join_timeout;
  const auto configured = configured_address();
  const auto offered = offered_addresses(env, configured);
  std::optional<rendezvous_store> rendezvous{std::in_place, env, self, offered, until};
  store::tcp store = rendezvous->connect();
  self.address = configured.value_or(agree_on_listen_address(store, env, offered, until));
  process_group group = form_group(transport, self, store);

  // The store closes before any rank returns, so that the next group can use the same port and file.
  group.barrier();
  rendezvous.reset();
  group.barrier();
  return {std::move(group), self.address};
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE std::optional<launcher_info> detect_launcher() {
  const auto env = detail::read_launcher_env();
  if (!env) return std::nullopt;
  return launcher_info{env->launcher, env->rank, env->size};
}

GANGWAY_INLINE bool has_group_environment() {
  try {
    return detect_launcher().has_value();
  } catch (const error&) {
    return true;  // `join_from_environment` will report the invalid variable.
  }
}

GANGWAY_INLINE process_group join_from_environment(any_transport transport, const group_options& options) {
  return detail::join_launcher_group(transport, options).group;
}

}  // namespace gangway
