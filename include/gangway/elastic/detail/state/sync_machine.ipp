#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gangway/core/error.hpp>
#include <gangway/elastic/detail/state/sync_machine.hpp>

namespace gangway::detail {

[[noreturn]] inline void refuse_incomplete_checkpoint(const std::string& cause) {
  throw error{errc::bad_input, cause + ". Start with the hosts that have them, or move that checkpoint away"};
}

inline std::string name_shards(std::span<const int> shards) {
  constexpr std::size_t most_named = 16;
  const std::string rest = shards.size() > most_named ? fmt::format(" and {} more", shards.size() - most_named) : "";
  return fmt::format("shard{} {}{}", shards.size() > 1 ? "s" : "",
                     fmt::join(shards.first(std::min(shards.size(), most_named)), ", "), rest);
}

GANGWAY_INLINE sync_machine::sync_machine(replica& self, int rank, std::uint64_t generation, job_history history,
                                          bool has_shards)
    : self_{self}, rank_{rank}, epoch_{generation}, history_{history}, has_shards_{has_shards} {}

GANGWAY_INLINE void sync_machine::on_replicas(std::span<const replica> members) {
  const auto recency = [](const replica& each) { return std::tuple{!!each.agreed, each.epoch, each.agreed.number}; };
  newest_ = members.front();
  for (const replica& member : members) {
    if (recency(member) > recency(newest_)) newest_ = member;
    if (!has_surveyed_) epoch_ = std::max(epoch_, member.epoch + 1);
  }
  if (has_shards_ && !has_surveyed_) {
    members_.assign(members.begin(), members.end());
    plan_.push_back({step_kind::count_shards});
  } else {
    plan_survey_or_transfers(members);
  }
  advance();
}

GANGWAY_INLINE void sync_machine::on_shards_counted(std::span<const int> missing) {
  if (newest_.agreed && !missing.empty()) {
    // Commit 0 is only the initial value, which can be made again.
    if (newest_.agreed.number > 0) {
      setback_ = fmt::format("every copy of {} is gone at commit {}", name_shards(missing), newest_.agreed.number);
      history_.must_resume = true;
    }
    history_.run = newest_.run;
    newest_ = {};
  }
  plan_survey_or_transfers(members_);
  advance();
}

GANGWAY_INLINE void sync_machine::plan_survey_or_transfers(std::span<const replica> members) {
  if (!has_surveyed_ && (!newest_.agreed || history_.may_be_behind)) return plan_.push_back({step_kind::survey});
  plan_transfers(members);
  if (has_shards_)
    plan_.insert(plan_.end(), {{step_kind::move_shards}, {step_kind::confirm}, {step_kind::release_shards}});
}

GANGWAY_INLINE void sync_machine::on_offers(std::span<const checkpoint_offer> offers) {
  has_surveyed_ = true;
  best_offer_ = {.next_run = 0};
  source_ = 0;
  for (int rank = 0; rank < std::ssize(offers); ++rank) {
    const checkpoint_offer& offer = offers[rank];
    best_offer_.next_run = std::max(best_offer_.next_run, offer.next_run);
    const bool beats_members = !newest_.agreed || (offer.rank.run == newest_.run && offer.rank > newest_.rank());
    if (offer.is_found == 0 || !beats_members) continue;
    if (offer.rank == resumed_) best_offer_.is_required |= offer.is_required;
    if (resumed_ && offer.rank <= *resumed_) continue;
    resumed_ = offer.rank;
    best_offer_.is_required = offer.is_required;
    source_ = rank;
  }
  resumed_&& has_shards_ ? plan_.push_back({step_kind::find_shards}) : plan_start();
  advance();
}

GANGWAY_INLINE void sync_machine::on_shards_found(std::span<const int> missing) {
  if (missing.empty()) {
    plan_start();
    return advance();
  }
  const std::string cause =
      fmt::format("no member's folder has {} of the checkpoint of commit {}", name_shards(missing), resumed_->number);
  if (best_offer_.is_required != 0 && !continues()) refuse_incomplete_checkpoint(cause);
  if (setback_.empty() && !newest_.agreed && resumed_->number > 0) setback_ = cause;
  incomplete_ = std::exchange(resumed_, std::nullopt);
  plan_.push_back({step_kind::survey});
  advance();
}

GANGWAY_INLINE void sync_machine::plan_start() {
  if (!resumed_ && !newest_.agreed && history_.must_resume) {
    throw error{errc::job_failed, fmt::format("the state is lost: {}, and there is no {}checkpoint",
                                              setback_.empty() ? "every member that held a commit is gone" : setback_,
                                              incomplete_ ? "complete " : "")};
  }
  if (resumed_ || !newest_.agreed) {
    const checkpoint_rank start = resumed_.value_or(checkpoint_rank{});
    // The checkpoint may be whole on other hosts, and a job that started over would soon delete it.
    if (start.number == 0 && !setback_.empty() && !history_.must_resume) refuse_incomplete_checkpoint(setback_);
    const bool is_same_run = continues() && run() != 0 && run() >= start.run;
    if (is_same_run && run() == start.run) epoch_ = std::max(epoch_, start.generation + 1);
    newest_ = {.run = is_same_run ? run() : best_offer_.next_run, .epoch = epoch_, .agreed = {epoch_, start.number}};
    origin_ = resumed_ ? shard_origin::checkpoint : shard_origin::created;
    if (rank_ == source_)
      plan_.insert(plan_.end(), {{resumed_ ? step_kind::load : step_kind::create}, {step_kind::adopt}});
  }
  plan_.push_back({step_kind::exchange});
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
  if (step() != step_kind::adopt && step() >= step_kind::load) self_.staged = {};
  // Before it drops its staged shards, this member must outrank any other that holds their commit.
  if (step() < step_kind::move_shards) return;
  self_.run = newest_.run;
  self_.epoch = epoch_;
}

}  // namespace gangway::detail
