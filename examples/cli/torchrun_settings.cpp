// What torchrun's flags mean.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <sys/socket.h>
#include <sys/un.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/detail/interfaces.hpp>
#include <gangway/probe/automatic.hpp>
#include <gangway/probe/take_inventory.hpp>

#include "torchrun_settings.hpp"

namespace cli {
namespace {

namespace gw = gangway;

constexpr std::uint16_t default_master_port = 29500;
constexpr std::uint16_t default_rendezvous_port = 29400;
constexpr std::chrono::minutes time_to_meet{10};

bool says_where_hosts_are(const job_settings& job) { return job.hosts || job.nodelist || job.hosts_may_come(); }

bool is_static(const torchrun_settings& flags) { return flags.backend.value_or("static") == "static"; }

bool meets_at_endpoint(const torchrun_settings& flags) {
  return flags.max_nodes > 1 && (flags.endpoint || flags.master_address || flags.master_port || flags.node_rank);
}

gw::detail::host_and_port endpoint_of(const torchrun_settings& flags) {
  const std::string text = flags.endpoint.value_or(flags.master_address.value_or("localhost"));
  auto endpoint = gw::detail::parse_host_and_port(text);
  if (!endpoint || !gw::detail::is_host_name(endpoint->host) || endpoint->port == 0) {
    gw::detail::fail(gw::errc::invalid_argument, "hosts cannot meet at {}: write HOST:PORT", gw::detail::excerpt(text));
  }
  const int usual = is_static(flags) ? flags.master_port.value_or(default_master_port) : default_rendezvous_port;
  endpoint->port = endpoint->port.value_or(static_cast<std::uint16_t>(usual));
  return *endpoint;
}

int workers_per_node(const std::string& text) {
  if (const auto number = gw::detail::parse_integer<int>(text)) return *number;
  const gw::inventory host = gw::take_inventory(gw::probe::automatic{});
  const gw::device_pool* pool = host.pool("GPU");
  if (text == "auto" && pool == nullptr && !host.pools.empty()) pool = &host.pools.front();
  if (text != "cpu" && pool != nullptr && !pool->devices.empty()) return static_cast<int>(pool->devices.size());
  if (text == "cpu" || text == "auto") return std::max(1, static_cast<int>(std::floor(host.amounts.at("CPU"))));
  gw::detail::fail(gw::errc::job_failed, "--nproc-per-node {} finds no GPU here; see `gangway probe`", text);
}

bool resolves_to_this_machine(const std::string& host) {
  if (gw::detail::is_this_machine(host)) return true;
  try {
    const auto is_own = [](const auto& endpoint) { return gw::detail::is_own_address(endpoint.address()); };
    return std::ranges::any_of(gw::detail::resolve(host, 0), is_own);
  } catch (const gw::error&) {
    return false;  // The name may yet come to exist, so joining keeps trying it.
  }
}

/// True for one of the commands on this machine that meet at a port, until it ends.
bool is_first_here(std::uint16_t port) {
  static const auto lock =
      gw::detail::descriptor::checked(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot open a socket");
  sockaddr_un name{.sun_family = AF_UNIX};
  fmt::format_to(&name.sun_path[1], "gangway-rendezvous-{}", port);  // Behind a zero it is no file, and goes with us.
  return ::bind(lock.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0;
}

void drive_or_join(const torchrun_settings& flags, job_settings& job) {
  const auto [host, port] = endpoint_of(flags);
  const bool is_here = resolves_to_this_machine(host);
  const auto told = is_static(flags) && flags.node_rank ? std::optional{flags.node_rank == 0} : flags.is_host;
  if (told ? *told : is_here && is_first_here(*port)) {
    job.listen = std::to_string(*port);
    return;
  }
  job.join = gw::detail::join_address(is_here ? gw::detail::loopback_address() : host, *port);
  if (!job.start_timeout) job.start_timeout = job.elastic_timeout.value_or(time_to_meet);
  if (is_here) job.host_name = fmt::format("{}-{}", gw::detail::own_host_name(), ::getpid());
}

}  // namespace

void torchrun_settings::check(const job_settings& job) const {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) gw::detail::fail(gw::errc::invalid_argument, "{}", rule);
  };
  require(is_static(*this) || backend == "c10d", "--rdzv-backend is static or c10d; for etcd, use --etcd");
  require(!standalone || max_nodes.value_or(1) == 1, "--standalone is for one node, but --nnodes allows more");
  require(!is_static(*this) || node_rank.value_or(0) < max_nodes.value_or(1), "--node-rank must be under --nnodes");
  if (meets_at_endpoint(*this)) {
    require(!says_where_hosts_are(job),
            "the hosts meet at torchrun's endpoint, so no other flag may say where they are");
    endpoint_of(*this);
  } else if (max_nodes > 1) {
    require(says_where_hosts_are(job) || gw::detail::variable("SLURM_JOB_ID"),
            "several nodes need --rdzv-endpoint, --master-addr or a flag that names the hosts");
  }
}

job_settings torchrun_settings::applied_to(job_settings job) const {
  if (!given()) return job;
  if (!job.reset_limit) job.reset_limit = max_restarts.value_or(0);
  job.growth_counts_as_reset = false;
  job.failure_limit = std::min(*job.reset_limit, std::numeric_limits<int>::max() - 1) + 1;
  if (per_node) job.slots_per_host = workers_per_node(*per_node);
  if (max_nodes) {
    job.slots_per_host = job.slots_per_host.value_or(1);
    const auto workers_on = [&](std::int64_t nodes) {
      return static_cast<int>(std::min<std::int64_t>(nodes * *job.slots_per_host, gw::detail::max_slots));
    };
    job.min_workers = workers_on(*min_nodes);
    job.max_workers = workers_on(*max_nodes);
  }
  if (meets_at_endpoint(*this)) {
    drive_or_join(*this, job);
  } else if ((per_node || max_nodes || standalone) && max_nodes.value_or(1) == 1 && !says_where_hosts_are(job)) {
    // In a Slurm allocation too, one node means this one.
    job.hosts = "localhost";
    job.slots_per_host = job.slots_per_host.value_or(job.workers.value_or(1));
  }
  return job;
}

}  // namespace cli
