#pragma once

#include <cstdlib>
#include <limits>

#include <fmt/format.h>

#include <gangway/launch/detail/agent/worker_environment.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void add_rank_variables(command& program, const rank_env& ranks, const std::string& role,
                                       const std::string& job) {
  const auto set = [&](const char* name, const auto& value) { program.environment[name] = fmt::format("{}", value); };
  const auto set_default = [&](const char* name, const char* value) {
    if (std::getenv(name) == nullptr) program.environment.try_emplace(name, value);
  };
  const slot& place = ranks.place;
  set("HOROVOD_HOSTNAME", place.hostname);
  set("HOROVOD_CROSS_RANK", place.cross_rank);
  set("HOROVOD_CROSS_SIZE", place.cross_size);
  for (const char* name : {"HOROVOD_RANK", "RANK"}) set(name, place.rank);
  for (const char* name : {"HOROVOD_SIZE", "WORLD_SIZE"}) set(name, place.size);
  for (const char* name : {"HOROVOD_LOCAL_RANK", "LOCAL_RANK"}) set(name, place.local_rank);
  for (const char* name : {"HOROVOD_LOCAL_SIZE", "LOCAL_WORLD_SIZE"}) set(name, place.local_size);
  set("GROUP_RANK", ranks.host_rank);
  set("GROUP_WORLD_SIZE", ranks.hosts);
  program.environment.try_emplace("ROLE_NAME", role);
  set("ROLE_RANK", ranks.role_rank);
  set("ROLE_WORLD_SIZE", ranks.role_size);
  if (!ranks.tf_config.empty()) set("TF_CONFIG", ranks.tf_config);
  set("MASTER_ADDR", ranks.master_address);
  set("MASTER_PORT", ranks.master_port);
  if (!ranks.ports.is_any()) set("GANGWAY_PORT_RANGE", fmt::format("{}-{}", ranks.ports.first, ranks.ports.last));
  if (!ranks.encrypt) set("GANGWAY_NO_ENCRYPTION", 1);
  set(torch_store_variable, "False");
  program.environment.try_emplace("TORCHELASTIC_RUN_ID", job);
  set("TORCHELASTIC_RESTART_COUNT", ranks.restarts);
  set("TORCHELASTIC_MAX_RESTARTS", ranks.restart_limit.value_or(std::numeric_limits<int>::max()));
  set_default("TORCH_NCCL_ASYNC_ERROR_HANDLING", "1");
  set_default("PYTHONUNBUFFERED", "1");
  // By default Gloo listens on the address of this host's name, which may be wrong or may not resolve.
  for (const auto& [interface, address] : own_addresses()) {
    if (address.to_string() == ranks.address) set_default("GLOO_SOCKET_IFNAME", interface.c_str());
  }
  if (place.local_size > 1) set_default("OMP_NUM_THREADS", "1");
}

}  // namespace gangway::detail::control
