#pragma once

#include <map>
#include <string>

#include <gangway/cluster/tf_config.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/detail/driver/membership/rank_environment.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail::control {

/// Whether the hosts have reserved the ports that a gang needs: MASTER_PORT on rank 0's host, and one for each task of
/// a cluster spec. Asks the agents for any that are missing.
inline bool has_ports(host_table& table, const std::vector<worker_record*>& workers, bool for_each_task) {
  std::map<std::string, int> needed{{workers.front()->host, 1}};
  for (const worker_record* worker : workers) needed[worker->host] += for_each_task ? 1 : 0;
  bool has_all = true;
  for (const worker_record* worker : workers) has_all &= table.request_ports(table.of(*worker), needed[worker->host]);
  return has_all;
}

inline cluster_spec cluster_of(const driver_state& job, host_table& table, const std::vector<worker_record*>& workers) {
  cluster_spec::dense_jobs tasks;
  for (const worker_record* worker : workers) {
    host_record& host = table.of(*worker);
    tasks[job.roles[worker->role].config.name].push_back(
        join_address(job.networks.address_of(host.name), host.take_port()));
  }
  return cluster_spec{tasks};
}

GANGWAY_INLINE std::optional<std::vector<rank_env>> rank_environment(const driver_state& job, host_table& table,
                                                                     const std::vector<worker_record*>& workers) {
  // TF_CONFIG changes how TensorFlow behaves, so a job that names no roles does not get it.
  const bool has_roles = !job.options.roles.empty();
  if (!has_ports(table, workers, has_roles)) return std::nullopt;
  host_record& master = table.of(*workers.front());
  const std::uint16_t master_port = master.take_port();
  tf_config config{.cluster = has_roles ? cluster_of(job, table, workers) : cluster_spec{}};

  std::vector<std::string> hosts;
  std::map<std::string, int> host_ranks;
  std::vector<int> role_sizes(job.roles.size());
  for (const worker_record* worker : workers) {
    host_ranks.emplace(hosts.emplace_back(worker->host), host_ranks.size());
    ++role_sizes[worker->role];
  }
  const auto address_of = [&](const std::string& host) {
    return host_ranks.size() == 1 ? "" : job.networks.address_of(host);
  };
  std::vector<rank_env> environments;
  std::vector<int> next_ranks(job.roles.size());
  for (const slot& place : slots_for(hosts)) {
    const std::size_t role = workers[place.rank]->role;
    config.task = task_id{job.roles[role].config.name, next_ranks[role]++};
    environments.push_back({.place = place,
                            .role_rank = config.task->index,
                            .role_size = role_sizes[role],
                            .host_rank = host_ranks[place.hostname],
                            .hosts = static_cast<int>(host_ranks.size()),
                            .restarts = job.resets,
                            .restart_limit = job.options.reset_limit,
                            .address = address_of(place.hostname),
                            .master_address = address_of(master.name),
                            .master_port = master_port,
                            .tf_config = has_roles ? config.to_json() : "",
                            .encrypt = job.options.encrypt,
                            .ports = job.options.ports});
  }
  std::vector<std::string>& all = environments.front().gang_addresses;
  for (const auto& [name, rank] : host_ranks) {
    const std::vector<std::string>& own = table.records.at(name).hello.addresses;
    all.insert(all.end(), own.begin(), own.end());
  }
  return environments;
}

}  // namespace gangway::detail::control
