#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/detail/shortage.hpp>
#include <gangway/elastic/detail/staffing.hpp>

namespace gangway::detail::control {

/// Runs a program that is not known to use the library. Its ranks are fixed in its environment, so its workers start
/// together, and any change ends them all and starts them again. The job has one role.
class gang {
 public:
  gang(registry& job, staffing& staff) : job_{job}, staff_{staff}, tally_{job.roles.front()} {
    staff_.holds_workers = true;
  }

  /// A worker has said hello, so the program can regroup by itself after all.
  void disband() {
    staff_.holds_workers = false;
    staff_.review();
    tally_.casualty.reset();
    if (!announced_ && size_ > 0) --job_.generations;
    for (auto& [id, worker] : job_.workers) {
      worker.generation = 0;
      worker.heard = job_.now;
      staff_.start(worker);
    }
  }

  void settle() {
    if (size_ > 0) supervise();
    if (size_ == 0 && !job_.stopping) gather();
  }

 private:
  /// A program that uses the library would have said hello by then, and will tell when its members have joined.
  static constexpr duration time_to_say_hello = std::chrono::milliseconds{250};

  /// Gives the queued workers in rank order, or none while any of them cannot be started.
  std::vector<worker_record*> startable() {
    std::map<std::string, std::map<int, worker_record*>> by_host;
    for (auto& [id, worker] : job_.workers) {
      if (worker.at != stage::queued) continue;
      if (staff_.host_of(worker).link == 0) return {};
      by_host[worker.host][*worker.slot] = &worker;
    }
    std::vector<worker_record*> found;
    for (const host& each : staff_.usable_hosts()) {
      for (const auto& [slot, worker] : by_host[each.name]) found.push_back(worker);
    }
    return found;
  }

  void gather() {
    const int needed = workers_needed(tally_.sizes, job_.generations == 0);
    const int queued = tally_.count(stage::queued);
    if (tally_.count(stage::departing) > 0) return;
    if (queued < needed) return shortage_.endure(job_, tally_, needed, queued);
    if (auto workers = startable(); !workers.empty() && !staff_.is_resting()) {
      workers.resize(fitting_size(tally_.sizes, queued));
      start(workers);
    }
  }

  void start(const std::vector<worker_record*>& workers) {
    shortage_.end();
    std::vector<std::string> hosts;
    std::map<std::string, int> host_ranks;
    for (const worker_record* worker : workers) {
      host_ranks.emplace(hosts.emplace_back(worker->host), host_ranks.size());
    }
    const agent_hello& master = staff_.host_of(*workers.front()).hello;
    ++job_.generations;
    for (const slot& place : slots_for(hosts)) {
      worker_record& worker = *workers[place.rank];
      worker.rank = place.rank;
      worker.generation = job_.generations;
      staff_.start(worker, gang_place{place, host_ranks[place.hostname], static_cast<int>(host_ranks.size()),
                                      job_.resets, job_.options.reset_limit, master.address, master.free_port});
    }
    size_ = static_cast<int>(workers.size());
    announced_ = false;
    announce_at_ = job_.now + time_to_say_hello;
  }

  void supervise() {
    if (const auto casualty = std::exchange(tally_.casualty, std::nullopt)) return restart(casualty->message);
    const bool is_over = tally_.volunteers == size_;
    if (!announced_ && (job_.now >= announce_at_ || is_over)) announce();
    if (is_over) {
      tally_.finished = true;
      return job_.stop(std::nullopt);
    }
    const bool can_grow = fitting_size(tally_.sizes, size_ + tally_.count(stage::queued)) > size_;
    if (can_grow && tally_.volunteers == 0 && !startable().empty()) restart("there are more slots");
  }

  void announce() {
    std::vector<std::int64_t> pids(size_);
    for (const auto& [id, worker] : job_.workers) {
      if (worker.generation != job_.generations) continue;
      if (worker.pid == 0) return;
      pids[worker.rank] = worker.pid;
    }
    announced_ = true;
    job_.record("generation_ready", {{"generation", static_cast<std::int64_t>(job_.generations)},
                                     {"size", size_},
                                     {"role", tally_.sizes.name},
                                     {"commit", 0},
                                     {"pids", pids}});
  }

  void restart(const std::string& why) {
    job_.record("generation_revoked", {{"generation", static_cast<std::int64_t>(job_.generations)},
                                       {"size", size_},
                                       {"role", tally_.sizes.name},
                                       {"cause", why}});
    size_ = tally_.volunteers = 0;
    if (!job_.spend_reset()) return;
    for (auto& [id, worker] : job_.workers) {
      if (worker.at != stage::queued) job_.dismiss(worker, "was stopped for a restart: " + why);
    }
    tally_.casualty.reset();
    staff_.review();
  }

  registry& job_;
  staffing& staff_;
  role_tally& tally_;
  int size_ = 0;  ///< 0 between one start and the next.
  bool announced_ = false;
  clock::time_point announce_at_;
  shortage shortage_;
};

}  // namespace gangway::detail::control
