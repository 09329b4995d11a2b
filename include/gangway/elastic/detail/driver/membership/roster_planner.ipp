#pragma once

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include <gangway/elastic/detail/driver/membership/drain.hpp>
#include <gangway/elastic/detail/driver/membership/rank_selection.hpp>
#include <gangway/elastic/detail/driver/membership/roster_planner.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE bool roster_planner::let_leavers_go() {
  if (record_ == record_state::saving) return false;
  for (const worker_id each : release_leavers(job_, role_)) checkpointers_.push_back(each);
  while (!checkpointers_.empty() && job_.workers.find(checkpointers_.back()) == nullptr) checkpointers_.pop_back();
  return !job_.draining && !job_.may_be_replaced && checkpointers_.empty();
}

GANGWAY_INLINE std::optional<planned_roster> roster_planner::plan(bool is_first) {
  const role& sizes = counters_.config;
  const int waiting = counters_.count(worker_stage::waiting);
  const auto holds_shards = [&](worker_id id) { return job_.workers.find(id)->holds_shards; };
  const auto leaving = static_cast<int>(std::ranges::count_if(counters_.leavers, holds_shards));
  if (leaving > 0) return hand_over(waiting - leaving, leaving);
  const bool must_transfer_state = !counters_.leavers.empty();
  const int needed = std::max(workers_needed(sizes, is_first), must_transfer_state ? 2 : 1);
  if (waiting >= needed) {
    const bool can_grow = fitting_size(sizes, waiting) < fitting_size(sizes, unlimited);
    if (is_first && (can_grow || sizes.spares > 0) && awaits_stragglers(is_first)) return std::nullopt;
    return select(waiting_workers(job_, role_), std::max(fitting_size(sizes, waiting), needed));
  }
  // Do not time out while no worker has asked for a group: the program may never call `elastic`.
  const int starting = counters_.count(worker_stage::queued, worker_stage::preparing);
  const bool may_need_no_group = is_first && waiting == 0 && starting + counters_.finished_without_group >= needed;
  may_need_no_group ? min_size_timeout_.reset() : min_size_timeout_.check(job_, counters_, needed, waiting);
  return std::nullopt;
}

GANGWAY_INLINE bool roster_planner::awaits_stragglers(bool is_first) {
  if (counters_.count(worker_stage::queued, worker_stage::preparing) == 0) return false;
  if (!stragglers_until_) stragglers_until_ = job_.now + (is_first ? job_.options.start_timeout : straggler_timeout);
  return job_.now < *stragglers_until_;
}

GANGWAY_INLINE std::optional<planned_roster> roster_planner::hand_over(int staying, int leaving) {
  const int needed = workers_needed(counters_.config, false);
  if (staying <= 0) {
    min_size_timeout_.check(job_, counters_, needed, 0);
    return hand_over_among_leavers();
  }
  if (staying < std::max(leaving, needed) && awaits_heirs()) return std::nullopt;
  has_freed_slots_ = false;
  auto heirs = waiting_workers(job_, role_);
  std::erase_if(heirs, [](const worker_record* each) { return each->leave_by && each->holds_shards; });
  return select(std::move(heirs), staying < needed ? staying : fitting_size(counters_.config, staying));
}

GANGWAY_INLINE std::optional<planned_roster> roster_planner::hand_over_among_leavers() {
  auto leavers = waiting_workers(job_, role_);
  if (has_freed_slots_ || job_.stopping || leavers.size() < 2 || counters_.total() > std::ssize(leavers))
    return std::nullopt;
  const auto has_usable_host = [&](const worker_record* each) {
    return each->slot && hosts_.is_eligible(hosts_.of(*each));
  };
  // The first half stays for now: the workers whose slots no successor could use, then those with the latest deadlines.
  std::ranges::sort(leavers, std::greater{}, [&](const worker_record* each) {
    return std::tuple{!has_usable_host(each), each->slot_withdrawn, each->leave_by, each->id};
  });
  if (!has_usable_host(leavers.back())) return std::nullopt;
  leavers.resize((leavers.size() + 1) / 2);
  auto roster = select(leavers, static_cast<int>(leavers.size()));
  has_freed_slots_ = roster.has_value();
  return roster;
}

GANGWAY_INLINE bool roster_planner::awaits_heirs() {
  if (counters_.count(worker_stage::queued, worker_stage::preparing) == 0) return false;
  if (!heirs_until_) {
    duration patience = job_.options.start_timeout;
    for (const worker_id id : counters_.leavers)
      patience = std::min(patience, (job_.workers.find(id)->leave_by.value() - job_.now) / 2);
    heirs_until_ = job_.now + patience;
  }
  return job_.now < *heirs_until_;
}

GANGWAY_INLINE std::optional<planned_roster> roster_planner::select(std::vector<worker_record*> candidates, int count) {
  auto roster = select_ranks(std::move(candidates), count);
  const std::set<const worker_record*> chosen{roster.begin(), roster.end()};
  std::set<worker_id> handing_over;
  for (worker_record* each : waiting_workers(job_, role_)) {
    if (!each->holds_shards || chosen.contains(each)) continue;
    handing_over.insert(each->id);
    roster.push_back(each);
  }
  if (!handing_over.empty()) roster = select_ranks(roster, static_cast<int>(roster.size()));
  if (!is_recorded(roster)) return std::nullopt;
  record_ = record_state::none;
  min_size_timeout_.reset();
  stragglers_until_.reset();
  heirs_until_.reset();
  return planned_roster{std::move(roster), std::move(handing_over)};
}

GANGWAY_INLINE bool roster_planner::is_recorded(const std::vector<worker_record*>& roster) {
  std::vector<worker_id> ids(roster.size());
  std::ranges::transform(roster, ids.begin(), &worker_record::id);
  if (record_ != record_state::saved || ids != counters_.roster) {
    counters_.roster = std::move(ids);
    record_ = record_state::saving;
    job_.saves.after_saving([this] { record_ = record_state::saved; });
  }
  return record_ == record_state::saved;
}

}  // namespace gangway::detail::control
