#pragma once

#include <algorithm>
#include <csignal>
#include <utility>
#include <vector>

#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/failover/record_keeper.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE record_keeper::record_keeper(const driver_parts& parts)
    : parts_{parts}, job_{parts.job}, unblocked_at_{job_.now} {
  job_.saves.enable();
}

GANGWAY_INLINE void record_keeper::on_saved(std::uint64_t serial) {
  if (!in_flight_ || serial != serial_) return;
  saved_ = *std::exchange(in_flight_, std::nullopt);
  unblocked_at_ = job_.now;
  job_.saves.on_saved();
}

GANGWAY_INLINE void record_keeper::enforce_lease() {
  // While every host in the record is still here, none of them can be following a successor.
  job_.may_be_replaced = !has_lease_ && job_.lost_contacts != saved_.lost_contacts;
  if (job_.may_be_replaced) stop_generations();
  has_stopped_gang_ = job_.may_be_replaced;
  const bool is_blocked = job_.saves.is_holding() || job_.stopping;
  if (!is_blocked || (has_lease_ && !in_flight_) || job_.is_paused) unblocked_at_ = job_.now;
  if (has_given_up_ || job_.now - unblocked_at_ < job_.options.elastic_timeout) return;
  has_given_up_ = true;
  job_.stop(wire_error{errc::timed_out, fmt::format("the driver has been unable to save its record in etcd or "
                                                    "Kubernetes for {:g} s, and cannot go on without that",
                                                    in_seconds(job_.options.elastic_timeout))});
  job_.saves.lift();
}

GANGWAY_INLINE void record_keeper::stop_generations() {
  if (!parts_.gang) {
    for (role_counters& each : job_.roles) {
      if (!each.first_loss) each.first_loss = {errc::revoked, "the driver has lost its lease, and contact with a host"};
    }
  } else if (!has_stopped_gang_) {
    for (const auto& [id, worker] : job_.workers)
      job_.effects.send(worker.agent_connection, signal_worker{id, SIGKILL, signal_purpose::abandon});
  }
}

GANGWAY_INLINE void record_keeper::save_if_due() {
  // What it concludes without the lease may be wrong, and a successor does better with the last record.
  if (in_flight_ || !has_lease_) return;
  const bool has_result = job_.stopping && job_.workers.empty();
  const bool is_awaited =
      job_.saves.needs_save() || job_.stopping != saved_.has_ended || has_result != saved_.has_result;
  if (!job_.saves.take_request() && !is_awaited && job_.now - checked_at_ < interval) return;
  checked_at_ = job_.now;
  std::string encoded = encode_record(make_record());
  if (!check_size(encoded.size())) return;
  if (!is_awaited && encoded == saved_.encoded && job_.now - started_at_ < longest_interval) return;
  started_at_ = job_.now;
  job_.effects.push(save_record{++serial_, {stamp_record(encoded, job_.now), published_output(), job_.stopping}});
  in_flight_ = {job_.lost_contacts, job_.stopping, has_result, std::move(encoded)};
  job_.saves.on_save_started();
}

GANGWAY_INLINE bool record_keeper::check_size(std::size_t bytes) {
  const std::size_t limit = parts_.setup.term.max_state_bytes;
  // The last quarter is for what cannot be refused, such as the nodes of a group that is placed later.
  const std::size_t limit_for_clients = limit / 4 * 3;
  if (parts_.placements != nullptr)
    parts_.placements->set_record_room(limit_for_clients - std::min(bytes, limit_for_clients));
  if (bytes <= limit || std::exchange(is_too_long_, true)) return true;
  job_.stop(wire_error{errc::job_failed, fmt::format("the job's record has grown to {} bytes, and etcd or Kubernetes "
                                                     "can keep only {}: use fewer hosts or bundles",
                                                     bytes, limit)});
  return false;
}

GANGWAY_INLINE job_record record_keeper::make_record() const {
  job_record record{.generations = job_.generations,
                    .resets = job_.resets,
                    .lost_workers = job_.lost_workers,
                    .ended_workers = parts_.exits.ended_workers(),
                    .preempted_generation = job_.preempted_generation,
                    .last_worker = job_.workers.last_id(),
                    .has_started_any = job_.has_started_any,
                    .is_gang = parts_.gang != nullptr,
                    .is_draining = job_.draining,
                    .is_suspended = job_.is_suspended,
                    .failures = parts_.failures,
                    .own_host = parts_.setup.own_host,
                    .has_ended = job_.stopping,
                    .lacked_workers = job_.lacked_workers};
  if (job_.failure) record.failure = parts_.ending.final_failure();
  for (const role_counters& counters : job_.roles) {
    record.roles.push_back({.has_run = counters.has_run,
                            .finished = counters.finished,
                            .finished_without_group = counters.finished_without_group,
                            .not_replaced = counters.not_replaced,
                            .late_failure = counters.late_failure});
  }
  for (const role_rendezvous& each : parts_.rendezvous) each.add_to(record);
  add_workers(record);
  if (parts_.gang != nullptr) parts_.gang->add_to(record);
  if (is_too_long_) return record;  // The job has ended, and a successor needs only to report why.
  parts_.scheduling.hosts.add_to(record);
  parts_.joins.add_to(record);
  if (parts_.placements != nullptr) parts_.placements->add_to(record);
  return record;
}

GANGWAY_INLINE void record_keeper::add_workers(job_record& record) const {
  const std::string own_host = lower_case(record.own_host);
  for (const auto& [id, worker] : job_.workers) {
    const bool is_out =
        worker.stage == worker_stage::departing && worker.ending != fate::finished && !worker.work_finished;
    if (worker.stage == worker_stage::queued || is_out) continue;
    record.roles[worker.role].workers.add(id);
    if (lower_case(worker.host) == own_host) record.own_pids.emplace_back(id, worker.pid);
  }
  for (std::size_t role = 0; role < job_.roles.size(); ++role) {
    for (const worker_id id : job_.roles[role].roster) {
      const worker_record* member = job_.workers.find(id);
      const bool has_finished = member != nullptr && member->said_goodbye && member->ending == fate::finished;
      record.roles[role].members.add(has_finished ? 0 : id);
    }
  }
}

GANGWAY_INLINE std::string record_keeper::published_output() const {
  if (std::ranges::none_of(job_.roles, &role_counters::finished)) return {};
  std::vector<std::string> by_role(job_.roles.size());
  for (std::size_t role = 0; role < by_role.size(); ++role) parts_.rendezvous[role].append_output(by_role[role]);
  return serialize(by_role);
}

}  // namespace gangway::detail::control
