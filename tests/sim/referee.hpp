#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "sim/scenario.hpp"

namespace sim {

struct breach : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* guarantee) {
  if (!holds) throw breach{guarantee};
}

/// What the referee can see of a worker, which is the truth and not the driver's belief.
struct observed_worker : process {
  std::string role;
  worker_id id = 0;
  int slot = 0;
  bool in_group = false;         ///< From taking a roster until asking for the next.
  bool shut_out = false;         ///< The driver has hung up on it.
  bool welcomed = false;         ///< By the driver, whether or not it has heard that yet.
  std::uint64_t sure_of = 0;     ///< The newest commit that has returned on it, or that it has adopted.
  std::uint64_t generation = 0;  ///< Of the last roster that the driver sent it, and
  int rank = 0;                  ///< its rank there.
  std::optional<moment> frozen_since;
  std::optional<rank_env> gang;
  std::vector<gw::worker_device> devices;
  bool abandoned = false;  ///< The driver has given up on its agent.
  bool succeeded = false;  ///< It has exited with status 0.

  bool counts() const { return alive && !shut_out; }
};

/// Holds the run to the guarantees, after each step.
class referee {
 public:
  referee(const scenario& plan, world& stage) : plan_{plan}, world_{stage} {
    for (const gw::role& sizes : plan.options.roles) roles_[sizes.name].sizes = sizes;
  }

  std::vector<observed_worker*> workers;  ///< All there have been.
  std::map<std::string, int> marks;       ///< How often each kind of thing has happened.

  void driver_heard(const observed_worker& from, const message& what) {
    const auto* beat = std::get_if<heartbeat>(&what);
    if (beat != nullptr && beat->commits > 0 && !from.shut_out) roles_[from.role].driver_knows_of_commits = true;
  }

  void assigned(observed_worker& worker, const rank_assignment& given) {
    role_history& role = roles_[worker.role];
    if (given.generation != role.generation) open_generation(role, given);
    require(!worker.in_group, "a worker is given a roster only between groups");
    require(given.size == std::ssize(role.members) && given.rank < given.size, "members agree on the size");
    require(std::exchange(role.members[given.rank], &worker) == nullptr, "no two members have one rank");
    const bool can_stay = worker.generation != 0 && worker.generation == role.previous && worker.rank < given.size;
    require(!can_stay || worker.rank == given.rank, "a survivor keeps its rank where it can");
    require(given.must_resume || !role.driver_knows_of_commits, "a job that has committed never starts afresh");
    worker.generation = given.generation;
    worker.rank = given.rank;
  }

  void started_in_gang(const observed_worker& worker) const {
    for (const observed_worker* other : workers) {
      if (other == &worker || !other->gang || other->abandoned || worker.abandoned) continue;
      const bool is_same_gang = other->gang->restarts == worker.gang->restarts;
      require(is_same_gang || !other->alive, "two gangs never run at once");
      require(!is_same_gang || other->gang->place.rank != worker.gang->place.rank, "no two members have one rank");
    }
  }

  void given_devices(const observed_worker& worker) {
    const double share = share_of(worker);
    require(std::ssize(worker.devices) == static_cast<int>(std::ceil(share)), "a worker has the devices it asked for");
    for (const gw::worker_device& device : worker.devices) {
      double booked = 0;
      for (const observed_worker* other : workers) {
        if (other->host != worker.host || !other->alive || other->abandoned || worker.abandoned) continue;
        if (std::ranges::count(other->devices, device.index, &gw::worker_device::index) == 0) continue;
        booked += std::min(share_of(*other), 1.0);
      }
      require(booked <= 1, "no device is booked twice");
      ++marks["devices handed out"];
    }
  }

  void synced(const std::string& name, std::uint64_t adopted) {
    require(adopted >= roles_[name].checkpoint, "a job never falls behind its checkpoint");
    for (const observed_worker* worker : workers) {
      require(worker->role != name || !worker->counts() || worker->sure_of <= adopted, "no survivor's commit is lost");
    }
    require(!plan_.gentle || adopted >= roles_[name].newest_commit, "a planned change loses no work");
  }

  void committed(observed_worker& worker, std::uint64_t number) {
    worker.sure_of = number;
    role_history& role = roles_[worker.role];
    role.newest_commit = std::max(role.newest_commit, number);
  }

  /// A group that is cut off as a whole may write one more before it notices, which its successor need not take.
  void checkpointed(const observed_worker& writer, std::uint64_t number) {
    if (writer.counts()) roles_[writer.role].checkpoint = number;
  }

  /// Two members of a group that works have lost each other.
  void reported_cut(const observed_worker& reporter_rank, const observed_worker& lost) {
    role_history& role = roles_[reporter_rank.role];
    if (reporter_rank.generation == role.generation) role.reported.insert(std::minmax(reporter_rank.id, lost.id));
  }

  void evicted(const observed_worker& worker) {
    const auto& reported = roles_[worker.role].reported;
    const auto is_party = [&](const auto& pair) { return pair.first == worker.id || pair.second == worker.id; };
    require(std::ranges::any_of(reported, is_party), "only a member that lost another is evicted");
    require(reported.size() > 1 || reported.begin()->second == worker.id, "of two members, the younger is evicted");
  }

  void check_frozen(const observed_worker& worker) const {
    const duration allowed = plan_.options.heartbeat_timeout * 11 / 10 + world_.longest_delay();
    if (!worker.frozen_since || !worker.welcomed || world_.now() - *worker.frozen_since < allowed) return;
    require(!worker.counts(), "a frozen worker is dropped within the heartbeat timeout and a tenth");
  }

  void ended(const gw::job_result& result) {
    require(result.resets <= plan_.options.reset_limit.value_or(result.resets), "the reset limit holds");
    if (plan_.runs == program::always_fails) {
      require(result.failure && std::string_view{result.failure->what()}.starts_with(own_error),
              "a program that always fails ends the job with its own error first");
    } else if (result.failure) {
      if (!is_excusable(result.failure->what()))
        throw breach{fmt::format("the job failed: {}", result.failure->what())};
    } else if (plan_.runs == program::elastic) {
      std::string expected;
      for (const gw::role& sizes : plan_.options.roles) {
        if (!sizes.auxiliary) expected += fmt::format("{} {};", sizes.name, plan_.steps);
      }
      require(result.output == expected, "a job that succeeds publishes the right answer, once");
    } else {
      check_last_gang(result.resets);
    }
    ++marks[result.failure ? "jobs that failed as they should" : "jobs that succeeded"];
  }

 private:
  struct role_history {
    gw::role sizes;
    std::uint64_t generation = 0, previous = 0, newest_commit = 0, checkpoint = 0;
    std::vector<observed_worker*> members;
    std::set<std::pair<worker_id, worker_id>> reported;
    bool driver_knows_of_commits = false;
  };

  double share_of(const observed_worker& worker) const {
    const gw::resource_map& asked = roles_.at(worker.role).sizes.placement.resources;
    return asked.empty() ? 0 : asked.at("GPU");
  }

  void open_generation(role_history& role, const rank_assignment& given) {
    require(given.generation > newest_generation_, "generations only rise");
    for (const observed_worker* member : role.members) {
      require(member != nullptr, "every rank is given out");
      require(!member->counts() || !member->in_group, "two generations never work at once");
    }
    const gw::role& sizes = role.sizes;
    const int most = std::max(sizes.max_workers, 2);  // A lone worker needs a second to hand its state to.
    require(given.size >= sizes.min_workers && given.size <= most && given.size % sizes.size_multiple == 0,
            "the size is one that the user allowed");
    role.previous = std::exchange(role.generation, newest_generation_ = given.generation);
    role.members.assign(given.size, nullptr);
    role.reported.clear();
  }

  void check_last_gang(int restarts) const {
    for (const gw::role& sizes : plan_.options.roles) {
      int size = sizes.min_workers;
      int finished = 0;
      for (const observed_worker* worker : workers) {
        if (worker->role != sizes.name || worker->gang->restarts != restarts || !worker->succeeded) continue;
        size = worker->gang->role_size;
        ++finished;
      }
      require(sizes.auxiliary || finished == size, "a gang succeeds only if all its members do, in one start");
    }
  }

  /// Faults have stopped in time for anything else to be got over.
  bool is_excusable(std::string_view why) const {
    const auto says = [&](std::string_view words) { return why.find(words) != std::string_view::npos; };
    if (plan_.preempts && says("preempted")) return true;
    if (plan_.gentle) return false;
    // That no survivor held the lost state has been checked in `synced`.
    return says("the state is lost") || (says("reset limit") && plan_.options.reset_limit) ||
           ((says(" workers, ") || says(" worker, ")) && !plan_.options.replace_lost);
  }

  const scenario& plan_;
  world& world_;
  std::map<std::string, role_history> roles_;
  std::uint64_t newest_generation_ = 0;
};

}  // namespace sim
