// The entry point of an elastic job: one call that makes a program the driver, the agents and the workers.
#pragma once

// Programs rely on this header for all of these, in compiled mode too.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <exception>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <gangway/cluster/cluster_spec.hpp>
#include <gangway/cluster/environment.hpp>
#include <gangway/cluster/task_id.hpp>
#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/command.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/core/event.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/discovery/host_manager.hpp>
#include <gangway/discovery/host_snapshot.hpp>
#include <gangway/discovery/policy.hpp>
#include <gangway/discovery/rendezvous.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/elastic/join_options.hpp>
#include <gangway/elastic/launcher.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/query_status.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/state.hpp>
#include <gangway/elastic/state_base.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/elastic/status.hpp>
#include <gangway/elastic/summary.hpp>
#include <gangway/elastic/work_items.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/elastic/worker_placement.hpp>
#include <gangway/group/any_transport.hpp>
#include <gangway/group/form_group.hpp>
#include <gangway/group/half.hpp>
#include <gangway/group/membership.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/group/ragged.hpp>
#include <gangway/group/received.hpp>
#include <gangway/group/reductions.hpp>
#include <gangway/group/request.hpp>
#include <gangway/group/roster.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/launch/process_launcher.hpp>
#include <gangway/launch/thread_launcher.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/placement.hpp>
#include <gangway/placement/request.hpp>
#include <gangway/placement/slice_request.hpp>
#include <gangway/probe/confine.hpp>
#include <gangway/probe/context.hpp>
#include <gangway/probe/inventory.hpp>
#include <gangway/probe/none.hpp>
#include <gangway/probe/policy.hpp>
#include <gangway/probe/take_inventory.hpp>
#include <gangway/store/memory.hpp>
#include <gangway/store/no_secret.hpp>
#include <gangway/store/store.hpp>
#include <gangway/store/tcp.hpp>
#include <gangway/store/tcp_server.hpp>

namespace gangway {

enum class workers_as { processes, threads };

/// An elastic job whose policies are chosen at run time. `job` chooses them at compile time.
///
/// The same binary is executed as the driver, as each agent and as each worker, so the code before `run` or `execute`
/// runs in all of them. Those calls return only in the driver, and a program can make only one. In a worker they
/// destroy the callers' local variables, as an exception would, and then exit.
///
/// If another launcher, such as srun or mpirun, has started several processes of this program, they become the workers
/// and rank 0 also runs the driver. The calls then return in every process.
class any_job {
 public:
  any_job(any_discovery discovery, any_transport transport, job_options options = {},
          workers_as kind = workers_as::processes, any_probe probe = probe::none{});
  any_job(const any_job& other);
  any_job(any_job&& other) noexcept;
  any_job& operator=(const any_job& other);
  any_job& operator=(any_job&& other) noexcept;
  ~any_job();

  /// Runs `work` in every worker, and prints the job's result or error. Returns the exit status for `main`.
  [[nodiscard]] int run(int argc, char** argv, const worker_function& work) const;

  /// Like `run`, but returns the result instead of printing it.
  [[nodiscard]] job_result execute(const worker_function& work) const;

 private:
  job_result launch(job_options options, const command& program, const worker_function& work) const;

  /// If Gangway started this process as an agent or a worker, runs it as one and exits. Otherwise returns.
  void run_as_child_if_asked(const worker_function& work) const;

  any_discovery discovery_;
  any_transport transport_;
  job_options options_;
  workers_as kind_;
  any_probe probe_;
};

/// An elastic job. `Discovery` finds its hosts, `Transport` connects its workers and `Probe` finds each host's devices.
/// The workers are processes, or threads if the transport declares `static constexpr bool same_process = true`.
template <discovery_policy Discovery, transport_policy Transport, probe_policy Probe = probe::none>
class job : public any_job {
 public:
  explicit job(Discovery discovery, job_options options = {}, Probe probe = {})
      : any_job{std::move(discovery), any_transport::of<Transport>(), std::move(options),
                uses_threads ? workers_as::threads : workers_as::processes, std::move(probe)} {}

 private:
  static constexpr bool uses_threads = requires { requires Transport::same_process; };
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/job.ipp>
#endif
