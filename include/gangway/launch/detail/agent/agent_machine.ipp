#pragma once

#include <algorithm>

#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/launch/detail/agent/agent_machine.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void agent_machine::receive(clock::time_point now, const message& what) {
  session_.receive(now, what);
  if (end_cause()) return kill_all();
  if (const auto* start = std::get_if<start_worker>(&what)) {
    sent_kill_.emplace(start->worker, false);
    orders_.emplace_back(*start);
    if (session_.may_fail_over()) history_.on_order(*start);
    if (start->ranks) gang_ends_at_ = now + 2 * config().value().heartbeat_timeout;
  }
  if (const auto* signal = std::get_if<signal_worker>(&what);
      signal != nullptr && sent_kill_.contains(signal->worker)) {
    orders_.emplace_back(*signal);
    if (signal->purpose == signal_purpose::abandon) history_.on_abandoned(signal->worker);
  }
  if (const auto* wanted = std::get_if<find_ports>(&what)) orders_.emplace_back(*wanted);
  if (const auto* held = std::get_if<device_holds>(&what)) orders_.emplace_back(*held);
  if (const auto* taken = std::get_if<output_ack>(&what)) {
    unacked_bytes_ -= taken->bytes;
    if (session_.may_fail_over()) history_.on_ack(taken->bytes);
  }
  if (const auto* beat = std::get_if<heartbeat>(&what); beat != nullptr && config()) {
    gang_ends_at_ = beat->is_gang ? std::optional{now + 2 * config()->heartbeat_timeout} : std::nullopt;
  }
}

GANGWAY_INLINE void agent_machine::tick(clock::time_point now) {
  if (session_.tick(now)) session_.send(heartbeat{});
  if (end_cause() || now >= gang_deadline()) {
    gang_ends_at_.reset();
    kill_all();
  }
}

GANGWAY_INLINE clock::time_point agent_machine::next_tick() const {
  return std::min(session_.next_tick(), gang_deadline());
}

GANGWAY_INLINE clock::time_point agent_machine::gang_deadline() const {
  return is_detached() && gang_ends_at_ ? *gang_ends_at_ : clock::time_point::max();
}

GANGWAY_INLINE void agent_machine::disconnected(wire_error cause) {
  session_.disconnected(std::move(cause));
  if (end_cause()) kill_all();
}

GANGWAY_INLINE void agent_machine::attach(clock::time_point /*now*/, const std::vector<route>& routes) {
  hello_.routes = routes;
  hello_.workers = history_.workers();
  session_.attach(hello_);
  unacked_bytes_ = 0;
  for (message& each : history_.repeat_reports()) send(std::move(each));
}

GANGWAY_INLINE void agent_machine::report(message what) {
  if (session_.may_fail_over()) history_.on_report(what);
  const auto* exited = std::get_if<worker_exited>(&what);
  if (exited != nullptr && !exited->descendants_remain) sent_kill_.erase(exited->worker);
  send(std::move(what));
}

GANGWAY_INLINE void agent_machine::send(message what) {
  if (const auto* printed = std::get_if<worker_printed>(&what)) unacked_bytes_ += printed->lines.size();
  session_.send(std::move(what));
}

GANGWAY_INLINE void agent_machine::kill_all() {
  for (auto& [worker, killed] : sent_kill_) {
    if (std::exchange(killed, true)) continue;
    orders_.emplace_back(signal_worker{worker, SIGKILL, signal_purpose::abandon});
    history_.on_abandoned(worker);
  }
}

}  // namespace gangway::detail::control
