#pragma once

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/cluster/detail/listen_address.hpp>
#include <gangway/cluster/environment.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/launch/detail/external_launch.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>
#include <gangway/launch/detail/run_worker_function.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

/// The role index of each rank. Every role gets its minimum before any gets more, and leftover ranks are spares.
inline std::vector<std::size_t> assign_roles_to_ranks(const std::vector<role>& roles, int processes) {
  std::vector<std::size_t> assigned;
  for (std::size_t at = 0; at < roles.size(); ++at) {
    assigned.insert(assigned.end(), workers_needed(roles[at], true), at);
  }
  if (std::ssize(assigned) > processes) {
    fail(errc::job_failed, "the job needs {} workers, but its launcher has started {}", assigned.size(), processes);
  }
  for (std::size_t at = 0; at < roles.size(); ++at) {
    const std::int64_t room = std::int64_t{roles[at].max_workers} - workers_needed(roles[at], true);
    assigned.insert(assigned.end(), std::min(room, processes - std::ssize(assigned)), at);
  }
  assigned.resize(processes, roles.size() - 1);
  std::ranges::sort(assigned);
  return assigned;
}

/// Turns placement off, since the launcher has chosen hosts and devices, and makes the first group wait for all ranks.
inline job_options options_under_launcher(job_options options, const std::vector<std::size_t>& role_of_rank) {
  options.roles = roles_of(options);
  for (std::size_t at = 0; at < options.roles.size(); ++at) {
    role& each = options.roles[at];
    each.start_workers = fitting_size(each, static_cast<int>(std::ranges::count(role_of_rank, at)));
    each.placement = {};
  }
  const role unset;
  sizes_in(options) = sizes_in(unset);
  options.placement = {};
  options.nodes.clear();
  return options;
}

/// Collective. Returns the first of the driver's addresses that every rank reaches, so that all listen on one network.
inline std::string agree_on_driver_address(process_group& group, const std::string& address_list, const secret& key,
                                           duration timeout) {
  const auto words = words_of(address_list);
  const std::vector<std::string> addresses{words.begin(), words.end()};
  const route_search search{addresses, key, timeout};
  if (search.found().empty()) throw search.failure();
  std::vector<int> reached_by(addresses.size());
  for (const route& each : search.found()) {
    ++reached_by.at(std::ranges::find(addresses, each.address()) - addresses.begin());
  }
  group.allreduce(reached_by, sum);
  const auto shared = std::ranges::find(reached_by, group.size());
  if (shared == reached_by.end()) {
    fail(errc::unsupported, "none of rank 0's addresses ({}) is reachable from all ranks", address_list);
  }
  return addresses[shared - reached_by.begin()];
}

/// One process's part in a job under another launcher.
class launched_process {
 public:
  launched_process(any_transport transport, const job_options& options) : transport_{transport}, options_{options} {}
  launched_process(const launched_process&) = delete;
  launched_process& operator=(const launched_process&) = delete;

  /// After an exception the driver may still run, and its event callback must finish before `driver_` is destroyed.
  ~launched_process() {
    worker_.reset();
    if (!driver_) return;
    driver_->cancel();
    static_cast<void>(driver_->wait(clock::time_point::max()));
  }

  job_result run(const std::function<void(worker&)>& work) {
    if (!bootstrap()) {
      if (start_failure_) std::rethrow_exception(start_failure_);
      return failed_elsewhere();
    }
    job_result own = run_worker(work);
    worker_.reset();
    if (!driver_) return own;
    job_result result = *driver_->wait(clock::time_point::max());
    if (first_loss_ && result.failure && result.failure->code() == errc::revoked) result.failure = first_loss_;
    return result;
  }

 private:
  static job_result failed_elsewhere() {
    return {.failure = error{errc::job_failed, "this worker or its job has failed; rank 0 reports the cause"},
            .was_driver = false};
  }

  /// Starts the driver on rank 0, and registers every rank with it, through a temporary group. Returns false on
  /// every rank if the driver cannot start.
  bool bootstrap() {
    auto [group, own_address] = join_launcher_group(transport_, {.encrypt = options_.encrypt, .ports = options_.ports});
    // The job stays on the network that this group has agreed on, unless its options name one.
    const bool names_network = !options_.listen_address.empty() || !options_.interfaces.empty();
    const std::vector<role> roles = roles_of(options_);
    const auto role_of_rank = assign_roles_to_ranks(roles, group.size());
    // With a `listen_address`, workers from outside the launch may still join.
    is_fixed_size_ = roles.size() == 1 && roles[0].min_workers == group.size() && options_.listen_address.empty();

    std::string addresses;
    if (group.rank() == 0) {
      try {
        job_options options = options_under_launcher(options_, role_of_rank);
        if (options.listen_address.empty() && !has_one_host(group)) {
          options.listen_address = names_network ? configured_address().value_or(every_interface) : own_address;
        }
        start_driver(std::move(options));
        addresses = fmt::to_string(fmt::join(driver_->addresses(), " "));
      } catch (...) {
        start_failure_ = std::current_exception();
      }
    }
    std::size_t length = addresses.size();
    group.broadcast(length, 0);
    if (length == 0) return false;
    addresses.resize(length);
    group.broadcast(addresses, 0);

    const auto own = role_of_rank.begin() + group.rank();
    worker_.emplace(transport_,
                    join_options{.address = agree_on_driver_address(group, addresses, key_, options_.start_timeout),
                                 .secret = key_,
                                 .role = roles[*own].name,
                                 .timeout = options_.start_timeout,
                                 .rank = static_cast<int>(own - std::ranges::find(role_of_rank, *own)),
                                 .listen_address = names_network ? "" : own_address});
    if (awaits_driver()) worker_->store();  // Connects now, while the store is sure to be there.
    group.barrier();  // Otherwise the job could fail, and its driver close, before a slow rank has connected.
    return true;
  }

  /// Whether this rank, if it fails, waits for the end of the driver on rank 0.
  bool awaits_driver() const { return is_fixed_size_ && !driver_; }

  static bool has_one_host(const process_group& group) {
    return std::ranges::all_of(group.roster(), [](const member& each) { return each.host_index == 0; });
  }

  void start_driver(job_options options) {
    if (is_fixed_size_) {
      options.on_event = [this, next = std::move(options.on_event)](const event& what) {
        stop_if_short_of_workers(what);
        if (next) next(what);
      };
    }
    driver_.emplace(std::move(options), key_);
  }

  /// No replacement can come, so waiting for `elastic_timeout` would only delay the failure.
  void stop_if_short_of_workers(const event& what) {
    if (what.name == "worker_left") driver_->preempt();
    if (what.name == "worker_lost" && !first_loss_) {
      first_loss_.emplace(errc::job_failed, fmt::format("the job needs all {} processes of its launcher, but {}",
                                                        roles_of(options_)[0].min_workers, what.text("cause")));
      driver_->cancel();
    }
  }

  /// Returns this process's result, for use on ranks other than 0.
  job_result run_worker(const std::function<void(worker&)>& work) {
    worker& self = *worker_;
    const signal_watch preemption{{SIGTERM}, [&](int /*number*/) { driver_ ? driver_->preempt() : self.preempt(); }};
    bool has_finished = false;
    std::optional<error> lost_driver;
    const int status = run_worker_function(self, [&](worker& same) {
      try {
        work(same);
        has_finished = true;
      } catch (const error& thrown) {
        if (thrown.code() == errc::peer_lost) lost_driver = thrown;
        throw;
      }
    });
    if (has_finished || (status == 0 && !is_fixed_size_)) return {.was_driver = false};
    if (lost_driver) return {.failure = lost_driver, .was_driver = false};
    if (awaits_driver()) await_end_of_driver();
    return failed_elsewhere();
  }

  /// mpirun and `srun -K` kill every process when one fails, and rank 0 may still be writing a checkpoint. The driver's
  /// store closes when the job has ended, which ends this wait for a key that is never set.
  void await_end_of_driver() {
    try {
      worker_->store().get("gangway/never-set", options_.grace_period);
    } catch (const error&) {  // Ignored: the closing of the connection is what this waits for.
    }
  }

  any_transport transport_;
  const job_options& options_;
  secret key_ = secret::from_environment();
  bool is_fixed_size_ = false;
  std::exception_ptr start_failure_;
  std::optional<error> first_loss_;  ///< Written by the event callback, and read once the driver has ended.
  std::optional<driver> driver_;     ///< Only on rank 0.
  std::optional<worker> worker_;
};

GANGWAY_INLINE job_result run_under_launcher(any_transport transport, const job_options& options,
                                             const std::function<void(worker&)>& work) {
  return launched_process{transport, options}.run(work);
}

}  // namespace gangway::detail::control
