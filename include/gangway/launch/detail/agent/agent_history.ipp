#pragma once

#include <utility>
#include <variant>

#include <gangway/launch/detail/agent/agent_history.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void agent_history::on_order(start_worker order) {
  forget_exit_in(order.slot);
  is_leaving_ = false;
  order.ranks.reset();
  const worker_id id = order.worker;
  workers_[id] = {{std::move(order)}};
}

GANGWAY_INLINE void agent_history::on_abandoned(worker_id id) {
  if (const auto found = workers_.find(id); found != workers_.end()) {
    found->second.worker.is_abandoned |= !found->second.worker.has_ended;
  }
}

GANGWAY_INLINE void agent_history::on_report(const message& what) {
  const auto note_end = [&](worker_id id) {
    entry& ended = workers_[id];
    ended.worker.has_ended = true;
    ended.last_change = what;
  };
  const auto is_running = [&](worker_id id) { return workers_.contains(id) && !workers_.at(id).worker.has_ended; };
  if (const auto* spawned = std::get_if<worker_spawned>(&what)) {
    if (is_running(spawned->worker)) workers_.at(spawned->worker).worker.pid = spawned->pid;
  } else if (const auto* paused = std::get_if<worker_paused>(&what)) {
    if (is_running(paused->worker)) workers_.at(paused->worker).last_change = what;
  } else if (const auto* died = std::get_if<worker_died>(&what)) {
    if (is_running(died->worker)) note_end(died->worker);
  } else if (const auto* exited = std::get_if<worker_exited>(&what)) {
    if (workers_.contains(exited->worker)) note_end(exited->worker);
  } else if (const auto* printed = std::get_if<worker_printed>(&what)) {
    if (!printed->lines.empty()) unacked_.push_back(*printed);
  }
  is_leaving_ |= std::holds_alternative<leaving>(what);
}

GANGWAY_INLINE void agent_history::on_ack(std::uint64_t bytes) {
  for (acked_bytes_ += bytes; !unacked_.empty() && unacked_.front().lines.size() <= acked_bytes_;
       unacked_.pop_front()) {
    acked_bytes_ -= unacked_.front().lines.size();
  }
}

GANGWAY_INLINE std::vector<hosted_worker> agent_history::workers() const {
  std::vector<hosted_worker> all;
  all.reserve(workers_.size());
  for (const auto& [id, each] : workers_) all.push_back(each.worker);
  return all;
}

GANGWAY_INLINE std::vector<message> agent_history::repeat_reports() {
  acked_bytes_ = 0;
  std::vector<message> all(unacked_.begin(), unacked_.end());
  for (const auto& [id, each] : workers_) {
    if (each.last_change) all.push_back(*each.last_change);
  }
  if (is_leaving_) all.emplace_back(leaving{});
  return all;
}

GANGWAY_INLINE void agent_history::forget_exit_in(int slot) {
  std::erase_if(workers_, [&](const auto& each) {
    return each.second.worker.has_ended && each.second.worker.order.slot == slot;
  });
}

}  // namespace gangway::detail::control
