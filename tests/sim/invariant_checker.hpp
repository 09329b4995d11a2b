#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/driver/driver_machine.hpp>

#include "sim/commit_checker.hpp"
#include "sim/failover_checker.hpp"
#include "sim/scenario.hpp"

namespace sim {

/// A worker's true state, which may differ from what the driver believes.
struct observed_worker : client_process {
  std::string role;
  worker_id id = 0;
  int slot = 0;
  bool in_group = false;               ///< From receiving a rank until asking for the next one.
  bool dropped = false;                ///< The driver has closed its connection, or a successor has gone on without it.
  bool registered = false;             ///< The driver has accepted it. The reply may still be in flight.
  std::uint64_t admitted_in = 0;       ///< The epoch of the last driver that has accepted it.
  std::uint64_t known_in = 0;          ///< That of the last driver that has started it, or heard of it from its agent.
  std::uint64_t confirmed_commit = 0;  ///< The newest commit that it has completed or synced to.
  std::uint64_t generation = 0;        ///< From the last rank assignment that the driver sent it.
  int rank = 0;                        ///< From the same assignment.
  std::optional<time_point> frozen_since;
  std::optional<rank_env> gang_env;
  std::vector<gw::worker_device> devices;
  bool abandoned = false;       ///< The driver has given up on its agent.
  bool is_victim = false;       ///< A fault has killed it, or the driver has given it up for lost, so it need not save.
  bool has_lost_agent = false;  ///< The driver has said so. Under an arbiter, that agent may never hear of it.
  bool is_released = false;     ///< The driver has told it that the work is finished.
  bool succeeded = false;       ///< It has exited with status 0.

  bool is_in_job() const { return alive && !dropped; }
};

/// Checks the guarantees of docs/guarantees.md as a simulation runs. Throws a `violation` if one does not hold.
class invariant_checker {
 public:
  invariant_checker(const scenario& plan, world& env) : plan_{plan}, world_{env} {
    for (const gw::role& sizes : plan.options.roles) roles_[sizes.name].sizes = sizes;
  }

  std::vector<observed_worker*> workers;  ///< Every worker that was ever started.
  std::map<std::string, int> counts;      ///< How often each event or case has occurred.
  commit_checker commits;
  failover_checker failovers;

  void driver_received(const observed_worker& from, const message& what, const driver_machine& driver) {
    const auto* beat = std::get_if<heartbeat>(&what);
    if (beat == nullptr || beat->commits == 0 || from.dropped || roles_[from.role].driver_knows_of_commits) return;
    // Under an arbiter, the connection of a worker that is out stays open until the record is saved.
    const auto is_in = [&](const gw::worker_status& each) { return each.id == from.id && each.state != "departing"; };
    roles_[from.role].driver_knows_of_commits = std::ranges::any_of(driver.status().workers, is_in);
  }

  /// It may not have saved its record since it heard of the first commit.
  void driver_changed(std::uint64_t epoch) {
    newest_epoch_ = epoch;
    for (auto& [name, role] : roles_) role.driver_knows_of_commits = false;
  }

  void assigned(observed_worker& worker, const rank_assignment& given, std::uint64_t epoch) {
    role_history& role = roles_[worker.role];
    if (std::exchange(role.epoch, epoch) != epoch) supersede(role);
    if (given.generation != role.generation) open_generation(role, given);
    require(!worker.in_group, "a worker is given a roster only between groups");
    require(given.size == std::ssize(role.members) && given.rank < given.size, "members agree on the size");
    require(std::exchange(role.members[given.rank], &worker) == nullptr, "no two members have one rank");
    const bool follows_host = given.rank > 0 && role.members[given.rank - 1]->host == worker.host;
    require(follows_host || role.hosts.insert(worker.host).second, "a host's ranks are consecutive");
    require(given.must_resume || !role.driver_knows_of_commits, "a job that has committed never starts afresh");
    worker.generation = given.generation;
    worker.rank = given.rank;
  }

  void works_at(const std::string& name, int size) {
    const gw::role& sizes = roles_[name].sizes;
    const int most = std::max(sizes.max_workers, 2);  // A lone worker that leaves needs a second one to take its state.
    require(size >= sizes.min_workers && size <= most && size % sizes.size_multiple == 0,
            "the size is one that the user allowed");
  }

  void started_in_gang(const observed_worker& worker) const {
    for (const observed_worker* other : workers) {
      if (other == &worker || !other->gang_env || other->abandoned || worker.abandoned) continue;
      const bool is_same_gang = other->gang_env->restarts == worker.gang_env->restarts;
      require(is_same_gang || !other->alive || is_left_over(*other), "two gangs never run at once");
      require(!is_same_gang || other->gang_env->place.rank != worker.gang_env->place.rank,
              "no two members have one rank");
    }
  }

  void given_devices(const observed_worker& worker) {
    const double share = share_of(worker);
    require(std::ssize(worker.devices) == static_cast<int>(std::ceil(share)), "a worker has the devices it asked for");
    for (const gw::worker_device& device : worker.devices) {
      double assigned_share = 0;
      for (const observed_worker* other : workers) {
        if (other->host != worker.host || !other->alive || other->abandoned || worker.abandoned) continue;
        if (std::ranges::count(other->devices, device.index, &gw::worker_device::index) == 0) continue;
        assigned_share += std::min(share_of(*other), 1.0);
      }
      require(assigned_share <= 1, "no device is oversubscribed");
      ++counts["devices handed out"];
    }
  }

  void synced(const std::string& name, std::uint64_t adopted) {
    require(adopted >= roles_[name].checkpoint, "a job never falls behind its checkpoint");
    for (const observed_worker* worker : workers) {
      require(worker->role != name || !worker->is_in_job() || worker->confirmed_commit <= adopted,
              "no survivor's commit is lost");
    }
    require(!plan_.planned_changes_only || adopted >= roles_[name].newest_commit, "a planned change loses no work");
  }

  /// The commit has returned on this worker, so any member of its group must be enough to keep it.
  void committed(observed_worker& worker, std::uint64_t number) {
    failovers.committed(worker.generation, number);
    role_history& role = roles_[worker.role];
    const bool is_first = worker.generation == role.generation && worker.confirmed_commit < number;
    for (std::size_t rank = 0; is_first && rank < role.members.size(); ++rank)
      role.members[rank]->confirmed_commit = number;
    role.newest_commit = std::max(role.newest_commit, number);
  }

  /// A group that is partitioned from the driver may write one more checkpoint. The next group need not use that one.
  void checkpointed(const observed_worker& writer, std::uint64_t number) {
    if (writer.is_in_job()) roles_[writer.role].checkpoint = number;
  }

  /// Replicas that differ fail their workers, unless the job takes rank 0's.
  bool has_failing_replicas() const { return commits.has_diverged && !plan_.takes_rank_0; }

  void exited(const observed_worker& worker, bool is_saved, bool was_killed_or_orphaned) const {
    // A worker that has failed between two drivers does not register with the second, which then kills it.
    if (was_killed_or_orphaned && plan_.driver_faults_only && plan_.runs == program::elastic && !has_failing_replicas())
      failovers.killed_or_orphaned_on(worker.host);
    require(is_saved || worker.is_victim || worker.abandoned || !plan_.checkpoints,
            "a worker that ends saves the commit that it holds");
  }

  /// Two members of a running group have lost contact.
  void reported_link_failure(const observed_worker& reporter, const observed_worker& lost) {
    role_history& role = roles_[reporter.role];
    if (reporter.generation == role.generation) role.reported.insert(std::minmax(reporter.id, lost.id));
  }

  void evicted(const observed_worker& worker) {
    const auto& reported = roles_[worker.role].reported;
    const auto is_party = [&](const auto& pair) { return pair.first == worker.id || pair.second == worker.id; };
    require(std::ranges::any_of(reported, is_party), "only a member that lost another is evicted");
    require(reported.size() > 1 || reported.begin()->second == worker.id, "of two members, the younger is evicted");
  }

  void check_frozen(const observed_worker& worker) const {
    const duration allowed = plan_.options.heartbeat_timeout * 11 / 10 + world_.longest_delay();
    if (!worker.frozen_since || !worker.registered || world_.now() - *worker.frozen_since < allowed) return;
    require(!worker.is_in_job(), "a frozen worker is dropped within the heartbeat timeout and a tenth");
  }

  void ended(const gw::job_result& result, bool lacked_workers) {
    failovers.ended(result);
    require(result.resets <= plan_.options.reset_limit.value_or(result.resets), "the reset limit holds");
    if (plan_.runs == program::always_fails) {
      require(result.failure && std::string_view{result.failure->what()}.starts_with(own_error),
              "a program that always fails ends the job with its own error first");
    } else if (plan_.runs == program::always_killed) {
      require(result.failure && result.failure->code() == gw::errc::job_failed, "a job that makes no progress fails");
    } else if (result.failure) {
      if (!is_allowed_failure(result, lacked_workers)) {
        throw violation{fmt::format("the job failed: {}", result.failure->what())};
      }
    } else if (plan_.runs == program::elastic) {
      std::string expected;
      for (const gw::role& sizes : plan_.options.roles) {
        if (!sizes.auxiliary) expected += fmt::format("{} {};", sizes.name, plan_.steps);
      }
      require(result.output == expected, "a job that succeeds publishes the right answer, once");
    } else {
      check_last_gang(result.resets);
    }
    if (commits.has_lost_state) ++counts["jobs that lost their state"];
    if (result.failure && result.failure->code() == gw::errc::mismatch) ++counts["jobs whose replicas differed"];
    ++counts[result.failure ? "jobs that failed as they should" : "jobs that succeeded"];
  }

 private:
  struct role_history {
    gw::role sizes;
    std::uint64_t epoch = 0, generation = 0, newest_commit = 0, checkpoint = 0;
    std::vector<observed_worker*> members;
    std::set<std::string> hosts;
    std::set<std::pair<worker_id, worker_id>> reported;
    bool driver_knows_of_commits = false;
  };

  double share_of(const observed_worker& worker) const {
    const gw::resource_map& asked = roles_.at(worker.role).sizes.placement.resources;
    return asked.empty() ? 0 : asked.at("GPU");
  }

  void supersede(role_history& role) {
    failovers.superseded(role.generation);
    role.generation = 0;
    for (observed_worker* each : workers)
      each->dropped |= each->registered && each->admitted_in < role.epoch && each->role == role.sizes.name;
  }

  void open_generation(role_history& role, const rank_assignment& given) {
    require(given.generation > newest_generation_, "generations only rise");
    for (const observed_worker* member : role.members) {
      require(member != nullptr, "every rank is assigned");
      require(!member->is_in_job() || !member->in_group, "two generations never work at once");
    }
    if (!plan_.has_shards) works_at(role.sizes.name, given.size);  // A group that only hands shards over may be of any.
    role.generation = newest_generation_ = given.generation;
    role.hosts.clear();
    role.members.assign(given.size, nullptr);
    role.reported.clear();
  }

  /// A rank that the driver cannot reach may run on for a time, but never its whole gang.
  bool is_left_over(const observed_worker& rank) const {
    const auto runs_with_it = [&](const observed_worker* each) {
      return each->alive && each->gang_env->restarts == rank.gang_env->restarts;
    };
    return (rank.known_in < newest_epoch_ || (plan_.has_arbiter && rank.has_lost_agent)) &&
           std::ranges::count_if(workers, runs_with_it) < rank.gang_env->place.size;
  }

  void check_last_gang(int restarts) const {
    for (const gw::role& sizes : plan_.options.roles) {
      int size = sizes.min_workers;
      int finished = 0;
      for (const observed_worker* worker : workers) {
        if (worker->role != sizes.name || worker->gang_env->restarts != restarts || !worker->succeeded) continue;
        size = worker->gang_env->role_size;
        ++finished;
      }
      require(sizes.auxiliary || finished == size, "a gang succeeds only if all its members do, in one start");
    }
  }

  /// Faults stop early enough that the job must recover from anything but these.
  bool is_allowed_failure(const gw::job_result& result, bool lacked_workers) const {
    const gw::errc code = result.failure->code();
    if (code == gw::errc::revoked && plan_.preempts) return true;
    if (code == gw::errc::mismatch) return has_failing_replicas();
    // A worker that fails between two drivers can tell neither why.
    if (plan_.driver_faults && has_failing_replicas()) return true;
    if (plan_.planned_changes_only) return false;
    const auto died_after_release = [](const observed_worker* each) { return each->is_released && !each->succeeded; };
    // A release is decided before it is recorded, and a successor may not learn how a released worker has ended.
    if (plan_.has_arbiter &&
        std::string_view{result.failure->what()}.find("elastic() had returned") != std::string_view::npos)
      return true;
    // `synced` has already checked that no survivor held the lost state.
    return commits.has_lost_state || result.resets == plan_.options.reset_limit ||
           std::ranges::any_of(workers, died_after_release) || (lacked_workers && !plan_.options.replace_lost);
  }

  const scenario& plan_;
  world& world_;
  std::map<std::string, role_history> roles_;
  std::uint64_t newest_generation_ = 0, newest_epoch_ = 0;
};

}  // namespace sim
