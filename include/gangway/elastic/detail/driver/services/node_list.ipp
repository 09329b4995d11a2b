#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string_view>

#include <gangway/core/detail/counted.hpp>
#include <gangway/elastic/detail/driver/services/node_list.hpp>

namespace gangway::detail::control {

/// Ignores the program's folder, which may differ between hosts.
inline bool is_same_command(const portable_command& one, const portable_command& other) {
  const auto name_of = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  return name_of(one.program) == name_of(other.program) && one.arguments == other.arguments;
}

GANGWAY_INLINE std::optional<wire_error> node_list::add(const join_request& request) {
  // A user's jobs share the secret, and may reuse a port.
  const auto run_id = request.workers.run_id();
  if ((run_id || request.node) && run_id != setup_.for_joining_hosts.workers.run_id()) {
    return wire_error{errc::invalid_argument, fmt::format("the job at this endpoint is not run {:?}; give each job its "
                                                          "own endpoint, and all its hosts the same --rdzv-id",
                                                          run_id.value_or("none"))};
  }
  if (!setup_.node) return std::nullopt;
  if (auto rejection = request.node ? check_node(request) : std::nullopt) return rejection;
  joined_[request.name] = {request.node.value_or(gang_node{.sort_key = "~", .role = setup_.node->role})};
  return std::nullopt;
}

GANGWAY_INLINE std::optional<wire_error> node_list::check_node(const join_request& request) const {
  const int most = setup_.node->max_nodes;
  if (const auto& rank = request.node->rank) {
    if (*rank >= most) {
      return wire_error{
          errc::invalid_argument,
          fmt::format("--node-rank {} is too high: the job at this endpoint has {}", *rank, counted(most, "node"))};
    }
    for (const auto& [name, other] : joined_) {
      if (other.node.rank != rank) continue;
      return wire_error{
          errc::mismatch,
          fmt::format("host {} has --node-rank {} already; give each host its own, and each job its own --master-port",
                      name, *rank)};
    }
    return std::nullopt;
  }
  // The hosts of one job may have different arguments, so a different command alone proves nothing.
  const bool is_wanted = job_.generations == 0 || (selected_ < most && request.workers.run_id());
  if (is_wanted || request.workers.program.empty() ||
      is_same_command(request.workers, setup_.for_joining_hosts.workers))
    return std::nullopt;
  return wire_error{
      errc::invalid_argument,
      fmt::format("this endpoint is busy with a job that runs another command; give each job its own endpoint{}",
                  selected_ < most ? ", or if they are one job, give its hosts the same --rdzv-id" : "")};
}

GANGWAY_INLINE void node_list::select(host_list& hosts) {
  if (!setup_.node || hosts.empty()) return;
  const gang_node& rules = *setup_.node;
  if (std::ssize(hosts) > rules.max_nodes) hosts.resize(rules.max_nodes);
  selected_ = static_cast<int>(hosts.size());
  // Hosts may differ in their slots. One that is still missing is taken to be like the driver's.
  std::int64_t needed = std::int64_t{std::max(rules.min_nodes - selected_, 0)} * hosts.front().slots;
  for (int at = 0; at < std::min(rules.min_nodes, selected_); ++at) needed += hosts[at].slots;
  job_.roles.front().config.min_workers = static_cast<int>(std::min<std::int64_t>(needed, unlimited));
  if (selected_ < rules.min_nodes) last_call_ends_.reset();
  if (selected_ >= rules.min_nodes && !last_call_ends_) last_call_ends_ = job_.now + rules.last_call;
}

GANGWAY_INLINE bool node_list::is_in_last_call() const {
  return setup_.node && job_.generations == 0 && selected_ < setup_.node->max_nodes && last_call_ends_ &&
         job_.now < *last_call_ends_;
}

GANGWAY_INLINE void node_list::tick() {
  constexpr duration announce_after = std::chrono::seconds{2};
  if (!is_in_last_call() || *last_call_ends_ - job_.now > setup_.node->last_call - announce_after) return;
  if (std::exchange(has_announced_last_call_, true)) return;
  job_.warn(fmt::format(
      "waiting up to {:g} s for more hosts, with {} of {} so far; --rdzv-conf last_call_timeout=S sets that time",
      in_seconds(setup_.node->last_call), selected_, setup_.node->max_nodes));
}

GANGWAY_INLINE host_list node_list::in_rank_order(host_list hosts) const {
  if (!setup_.node) return hosts;
  std::multimap<std::string, host> by_key;
  for (const host& each : hosts) by_key.emplace(node_of(each.name).sort_key, each);
  hosts.clear();
  for (auto& [key, each] : by_key) hosts.push_back(std::move(each));
  return hosts;
}

GANGWAY_INLINE void node_list::on_gang_starting(std::vector<rank_env>& ranks) {
  if (!setup_.node) return;
  const std::string& master_address = node_of(ranks.front().place.hostname).address;
  std::map<std::string, int> role_sizes;
  for (rank_env& each : ranks) {
    if (const auto found = joined_.find(each.place.hostname); found != joined_.end()) found->second.was_used = true;
    each.role_rank = role_sizes[node_of(each.place.hostname).role]++;
    if (!master_address.empty() && each.hosts > 1) each.master_address = master_address;
  }
  for (rank_env& each : ranks) each.role_size = role_sizes[node_of(each.place.hostname).role];
}

GANGWAY_INLINE std::optional<wire_error> node_list::never_used(const std::string& host) const {
  const auto found = joined_.find(host);
  if (found == joined_.end() || found->second.was_used) return std::nullopt;
  return wire_error{errc::job_failed,
                    "the job at this endpoint has finished without this host, whose program never ran; if this is "
                    "another job, give it its own endpoint"};
}

GANGWAY_INLINE const gang_node& node_list::node_of(const std::string& host) const {
  const auto found = joined_.find(host);
  return found == joined_.end() ? setup_.node.value() : found->second.node;
}

}  // namespace gangway::detail::control
