#pragma once

#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE registry::registry(job_options given, clock::time_point start) : options{std::move(given)}, now{start} {
  for (role& sizes : roles_of(options)) roles.push_back({.sizes = std::move(sizes)});
}

GANGWAY_INLINE void registry::tell(connection_id link, message what) {
  if (link != 0) effects.emplace_back(send{link, std::move(what)});
}

GANGWAY_INLINE void registry::record(std::string name, decltype(event::fields) fields) {
  effects.emplace_back(event{.name = std::move(name), .fields = std::move(fields)});
}

GANGWAY_INLINE void registry::record(std::string name, const worker_record& worker, decltype(event::fields) more) {
  more.insert(
      more.begin(),
      {{"rank", worker.rank}, {"pid", worker.pid}, {"host", worker.host}, {"role", roles[worker.role].sizes.name}});
  record(std::move(name), std::move(more));
}

GANGWAY_INLINE void registry::record(std::string name, std::size_t role, std::uint64_t generation, int size,
                                     decltype(event::fields) more) {
  const auto number = static_cast<std::int64_t>(generation);
  more.insert(more.begin(), {{"generation", number}, {"size", size}, {"role", roles[role].sizes.name}});
  record(std::move(name), std::move(more));
}

GANGWAY_INLINE worker_record& registry::enrol(std::size_t role, std::string host, std::optional<int> slot, int rank) {
  const worker_id id = ++last_id_;
  ++roles[role].by_stage[static_cast<std::size_t>(stage::queued)];
  return workers[id] = {
             .id = id, .role = role, .host = std::move(host), .slot = slot, .rank = rank, .hired = now, .heard = now};
}

GANGWAY_INLINE worker_record* registry::find(worker_id id) {
  const auto found = workers.find(id);
  return found == workers.end() ? nullptr : &found->second;
}

GANGWAY_INLINE void registry::advance(worker_record& worker, stage next) {
  auto& counts = roles[worker.role].by_stage;
  --counts[static_cast<std::size_t>(std::exchange(worker.at, next))];
  ++counts[static_cast<std::size_t>(next)];
}

GANGWAY_INLINE void registry::ask_to_leave(worker_record& worker, duration patience) {
  if (worker.at >= stage::released) return;
  worker.leave_by = std::min(worker.leave_by.value_or(clock::time_point::max()), now + patience);
  roles[worker.role].leavers.insert(worker.id);
  const bool is_empty_handed = worker.generation == 0 && worker.commits == 0;
  if (worker.at < stage::waiting || is_empty_handed) let_go(worker);
}

GANGWAY_INLINE void registry::dismiss(worker_record& worker, std::string why) {
  retire(worker, fate::dismissed, wire_error{errc::revoked, std::move(why)});
}

GANGWAY_INLINE void registry::drop(worker_record& worker, std::string why) {
  retire(worker, fate::lost, wire_error{errc::peer_lost, std::move(why)});
}

GANGWAY_INLINE void registry::retire(worker_record& worker, fate ending, std::optional<wire_error> cause) {
  if (worker.at == stage::departing) return;
  role_tally& tally = roles[worker.role];
  const bool is_planned = ending == fate::finished || (worker.at == stage::waiting && ending == fate::left);
  const bool was_started = worker.at != stage::queued;
  advance(worker, stage::departing);
  tally.leavers.erase(worker.id);
  worker.ending = ending;
  worker.cause = std::move(cause);
  if (worker.generation != 0 && !is_planned && !tally.casualty) {
    tally.casualty = wire_error{errc::peer_lost, account_of(worker), worker.rank};
  }
  if (worker.broke() && was_started) record("worker_lost", worker, {{"cause", account_of(worker)}});
  if (ending == fate::left && was_started) record("worker_left", worker);
  see_out(worker);
  if (worker.broke() && options.drop_hosts_whole && was_started) drop_neighbours(worker);
}

GANGWAY_INLINE void registry::write_off(worker_record& worker) {
  worker.agent_link = 0;
  if (!std::exchange(worker.gone, true)) gone_.push_back(worker.id);
}

GANGWAY_INLINE std::vector<worker_record> registry::take_gone() {
  std::vector<worker_record> taken;
  for (const worker_id id : std::exchange(gone_, {})) {
    const worker_record& worker = taken.emplace_back(std::move(workers.extract(id).mapped()));
    --roles[worker.role].by_stage[static_cast<std::size_t>(worker.at)];
  }
  return taken;
}

GANGWAY_INLINE void registry::stop(std::optional<wire_error> failure, int passed_signal) {
  if (std::exchange(stopping, true)) return;
  verdict = std::move(failure);
  passed_signal_ = passed_signal;
  for (auto& [id, worker] : workers) {
    if (worker.at == stage::departing && !worker.kill_at && !worker.gone) {
      worker.ending = fate::dismissed;  // It has finished, but its process carries on.
      see_out(worker);
    }
    dismiss(worker, "was dismissed, because the job has ended");
  }
}

GANGWAY_INLINE bool registry::spend_reset() {
  if (options.reset_limit && resets >= *options.reset_limit) {
    stop(wire_error{errc::job_failed, fmt::format("the job has reached its reset limit of {}", resets)});
    return false;
  }
  ++resets;
  return true;
}

GANGWAY_INLINE std::string registry::account_of(const worker_record& worker) {
  if (!worker.cause) return worker.name() + " died";
  if (worker.ending != fate::failed || worker.cause->code == errc::peer_lost) {
    return worker.name() + ' ' + worker.cause->message;
  }
  return fmt::format("{}, in {}", worker.cause->message, worker.name());
}

GANGWAY_INLINE void registry::see_out(worker_record& worker) {
  constexpr duration time_to_exit = std::chrono::seconds{5};
  const connection_id link = std::exchange(worker.link, 0);
  if (link != 0) {
    tell(link, dismissal{{errc::revoked, account_of(worker)}});
    effects.emplace_back(close_connection{link});
  }
  if (worker.agent_link == 0) return write_off(worker);
  if (worker.ending == fate::finished) return;
  const bool is_graceful = worker.ending == fate::left || passed_signal_ != 0;
  worker.kill_at = now + (is_graceful ? options.grace_period : std::min(options.grace_period, time_to_exit));
  if (worker.ending == fate::lost) {
    worker.kill_at = now;
    worker.killed = true;
    signal(worker, SIGKILL);
  } else if (passed_signal_ != 0 || link == 0) {
    signal(worker, passed_signal_ != 0 ? passed_signal_ : SIGTERM);
  }
}

GANGWAY_INLINE void registry::drop_neighbours(const worker_record& lost) {
  for (auto& [id, worker] : workers) {
    if (worker.host != lost.host || worker.at == stage::queued || worker.at >= stage::released) continue;
    worker.for_good = !options.replace_lost;
    dismiss(worker, "was dropped with " + lost.name());
  }
}

}  // namespace gangway::detail::control
