#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <utility>

#include <gangway/discovery/slurm.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/probe/automatic.hpp>
#include <gangway/probe/take_inventory.hpp>

#include "torchrun_settings.hpp"

namespace cli {
namespace {

namespace gw = gangway;

constexpr int default_static_port = 29500;
constexpr int default_c10d_port = 29400;
constexpr std::chrono::minutes default_join_timeout{10};
constexpr std::chrono::seconds default_last_call{30};
/// Keeps nodes times workers per node from overflowing.
constexpr int max_job_size = 1 << 20;

bool has_host_flags(const job_settings& job) { return job.hosts || job.nodelist || job.has_dynamic_hosts(); }

bool is_static(const torchrun_settings& flags) {
  return !flags.standalone && flags.backend.value_or("static") == "static";
}

gw::torchrun_endpoint endpoint_of(const torchrun_settings& flags) {
  const int port = is_static(flags) ? flags.master_port.value_or(default_static_port) : default_c10d_port;
  return {flags.endpoint.value_or(flags.master_address.value_or("127.0.0.1")), static_cast<std::uint16_t>(port)};
}

/// No other host can find a standalone job, or an endpoint on any free port, so `--nnodes 1:MAX` then means 1.
int most_nodes(const torchrun_settings& flags) {
  const bool is_alone = flags.min_nodes == 1 && flags.max_nodes > 1 &&
                        (flags.standalone || (flags.endpoint && endpoint_of(flags).port() == 0));
  return is_alone ? 1 : flags.max_nodes.value_or(1);
}

bool uses_endpoint(const torchrun_settings& flags) {
  return most_nodes(flags) > 1 && (flags.endpoint || flags.master_address || flags.master_port || flags.node_rank);
}

gw::gang_node node_of(const torchrun_settings& flags) {
  gw::gang_node node{.min_nodes = flags.min_nodes.value_or(1),
                     .max_nodes = flags.max_nodes.value_or(1),
                     .role = flags.role.value_or("default")};
  if (!is_static(flags)) {
    node.last_call = flags.last_call.value_or(default_last_call);
    node.address = flags.local_address.value_or("");
    node.sort_key = gw::torchrun_sort_key(std::nullopt, node.address);
  } else if (flags.node_rank) {
    node.min_nodes = node.max_nodes;  // With fewer, the ranks would have gaps.
    node.rank = flags.node_rank;
    node.sort_key = gw::torchrun_sort_key(node.rank);
  }
  return node;
}

node_plan listen_or_join(const torchrun_settings& flags, job_settings job) {
  node_plan plan{.job = std::move(job), .node = node_of(flags)};
  plan.job.max_workers = gw::unlimited;
  const gw::torchrun_endpoint endpoint = endpoint_of(flags);
  const gw::torchrun_node chosen =
      endpoint.choose_driver(is_static(flags) && flags.node_rank ? std::optional{flags.node_rank == 0} : flags.is_host);
  if (chosen.drives) {
    plan.job.listen = std::to_string(is_static(flags) ? 0 : endpoint.port());
    return plan;
  }
  plan.job.join = chosen.driver_address;
  if (!plan.job.start_timeout) plan.job.start_timeout = plan.job.elastic_timeout.value_or(default_join_timeout);
  if (!chosen.host_name.empty()) plan.job.host_name = chosen.host_name;
  if (is_static(flags)) plan.master.emplace(chosen, plan.job.slots_per_host.value_or(1));
  return plan;
}

}  // namespace

void torchrun_settings::check(const job_settings& job) const {
  require_flags(standalone || is_static(*this) || backend == "c10d",
                "--rdzv-backend must be static or c10d, since the others are Python plug-ins; for etcd, use --etcd");
  require_flags(!standalone || most_nodes(*this) == 1, "--standalone is for one node, but --nnodes needs more");
  require_flags(!is_static(*this) || node_rank.value_or(0) < max_nodes.value_or(1),
                "--node-rank must be less than --nnodes");
  if (is_static(*this)) endpoint_of(*this);  // Throws if it is malformed.
  if (uses_endpoint(*this)) {
    require_flags(!has_host_flags(job), "the hosts join at torchrun's endpoint, so no other flag may name them");
    require_flags(endpoint_of(*this).port() != 0, "several nodes must meet at a known HOST:PORT, but the port is 0");
  } else if (most_nodes(*this) > 1) {
    require_flags(has_host_flags(job) || gw::discovery::slurm::in_allocation(),
                  "several nodes need --rdzv-endpoint, --master-addr or a flag that names the hosts");
  }
}

node_plan torchrun_settings::plan(job_settings job) const {
  if (!given()) return {std::move(job)};
  if (!job.reset_limit) job.reset_limit = max_restarts.value_or(0);
  job.growth_counts_as_reset = false;
  // The last attempt is one more failure than there are restarts, and only the reset limit is to end the job.
  job.failure_limit = std::min(*job.reset_limit, std::numeric_limits<int>::max() - 2) + 2;
  if (per_node) job.slots_per_host = per_node;
  if (per_node_kind) {
    job.slots_per_host = gw::torchrun_workers_per_node(gw::take_inventory(gw::probe::automatic{}), *per_node_kind);
  }
  if (max_nodes) {
    job.slots_per_host = job.slots_per_host.value_or(1);
    const auto workers_on = [&](std::int64_t nodes) {
      return static_cast<int>(std::min<std::int64_t>(nodes * *job.slots_per_host, max_job_size));
    };
    job.min_workers = workers_on(*min_nodes);
    job.max_workers = workers_on(most_nodes(*this));
  }
  if (uses_endpoint(*this)) return listen_or_join(*this, std::move(job));
  const bool sets_size = per_node || per_node_kind || max_nodes || standalone;
  if (sets_size && most_nodes(*this) == 1 && !has_host_flags(job)) {
    // One node means this machine, even in a Slurm allocation.
    job.hosts = "localhost";
    job.slots_per_host = job.slots_per_host.value_or(job.workers.value_or(1));
  }
  return {std::move(job)};
}

gw::torchrun_options torchrun_settings::for_agent(gw::torchrun_options options) const {
  options.role = uses_endpoint(*this) ? role.value_or("default") : role;  // Not the driver's.
  if (given() || options.logs.tee != gw::stream_selection{}) options.default_role = "default";
  if (given() && !standalone) options.default_run_id = "none";
  if (!is_static(*this)) {
    options.master_address = local_address.value_or("");
  } else if (given()) {
    const gw::torchrun_endpoint master = endpoint_of(*this);
    options.master_address = master.host();
    options.master_port = master.port();
    options.has_static_endpoint = uses_endpoint(*this);
    options.may_change_port = !options.has_static_endpoint && !master_port && !endpoint;
  }
  return options;
}

}  // namespace cli
