#pragma once

#include <algorithm>
#include <tuple>

#include <gangway/core/error.hpp>
#include <gangway/elastic/detail/state/sync_machine.hpp>

namespace gangway::detail {

GANGWAY_INLINE sync_machine::sync_machine(replica& self, int rank, std::uint64_t generation, job_history history)
    : self_{self}, rank_{rank}, epoch_{generation}, history_{history} {}

GANGWAY_INLINE void sync_machine::on_replicas(std::span<const replica> members) {
  const auto recency = [](const replica& each) { return std::tuple{!!each.agreed, each.epoch, each.agreed.number}; };
  newest_ = members.front();
  for (const replica& member : members) {
    if (recency(member) > recency(newest_)) newest_ = member;
    if (!has_surveyed_) epoch_ = std::max(epoch_, member.epoch + 1);
  }
  if (!has_surveyed_ && (!newest_.agreed || history_.may_be_behind)) {
    plan_.push_back({step_kind::survey});
  } else {
    plan_transfers(members);
  }
  advance();
}

GANGWAY_INLINE void sync_machine::on_offers(std::span<const checkpoint_offer> offers) {
  has_surveyed_ = true;
  int source = 0;
  std::uint64_t next_run = 0;
  for (int rank = 0; rank < std::ssize(offers); ++rank) {
    const checkpoint_offer& offer = offers[rank];
    next_run = std::max(next_run, offer.next_run);
    const bool beats_members = !newest_.agreed || (offer.rank.run == newest_.run && offer.rank > newest_.rank());
    if (offer.is_found == 0 || !beats_members || (resumed_ && offer.rank <= *resumed_)) continue;
    resumed_ = offer.rank;
    source = rank;
  }
  if (!resumed_ && !newest_.agreed && history_.must_resume) {
    throw error{errc::job_failed,
                "the state is lost: every member that held a commit is gone, and there is no checkpoint"};
  }
  if (resumed_ || !newest_.agreed) {
    const checkpoint_rank start = resumed_.value_or(checkpoint_rank{});
    const bool is_same_run = continues() && run() != 0 && run() >= start.run;
    if (is_same_run && run() == start.run) epoch_ = std::max(epoch_, start.generation + 1);
    newest_ = {.run = is_same_run ? run() : next_run, .epoch = epoch_, .agreed = {epoch_, start.number}};
    if (rank_ == source)
      plan_.insert(plan_.end(), {{resumed_ ? step_kind::load : step_kind::create}, {step_kind::adopt}});
  }
  plan_.push_back({step_kind::exchange});
  advance();
}

GANGWAY_INLINE void sync_machine::on_staged(std::uint64_t hash) {
  self_.staged = {newest_.agreed.epoch, newest_.agreed.number, hash};
  advance();
}

GANGWAY_INLINE void sync_machine::on_adopted() {
  self_.adopt_staged();
  self_.run = newest_.run;
  self_.epoch = newest_.epoch;
  advance();
}

GANGWAY_INLINE void sync_machine::plan_transfers(std::span<const replica> members) {
  // A copy that was staged for the newest commit counts, now that some member has shown that all reached it.
  const auto holds = [&](const replica& each) {
    return each.agreed == newest_.agreed || each.staged == newest_.agreed;
  };
  if (self_.agreed != newest_.agreed && holds(self_)) plan_.push_back({step_kind::adopt});
  std::vector<int> order;  // First the ranks that hold the commit, then those that lack it.
  const auto append_ranks = [&](bool holding) {
    for (int rank = 0; rank < std::ssize(members); ++rank) {
      if (holds(members[rank]) == holding) order.push_back(rank);
    }
  };
  append_ranks(true);
  std::size_t holders = order.size();
  append_ranks(false);
  const std::size_t mine = std::ranges::find(order, rank_) - order.begin();
  for (; holders < order.size(); holders *= 2) {
    if (mine < holders && mine + holders < order.size()) {
      plan_.push_back({step_kind::send, order[mine + holders]});
    } else if (mine >= holders && mine < 2 * holders) {
      plan_.insert(plan_.end(), {{step_kind::receive, order[mine - holders]}, {step_kind::adopt}});
    }
  }
}

GANGWAY_INLINE void sync_machine::advance() {
  ++next_;
  // The staged copy is about to be overwritten, or is of a commit that no longer can count.
  if (step() != step_kind::adopt && step() != step_kind::survey && step() != step_kind::exchange) self_.staged = {};
  if (step() != step_kind::done) return;
  self_.run = newest_.run;
  self_.epoch = epoch_;
}

}  // namespace gangway::detail
