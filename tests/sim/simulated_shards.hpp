#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gangway/elastic/detail/shards/shard_plan.hpp>
#include <gangway/elastic/detail/state/sync_machine.hpp>

#include "sim/invariant_checker.hpp"

namespace sim {

using gw::detail::shard_image;
using gw::detail::shard_map;
using gw::detail::shard_origin;
using gw::detail::shard_role;

/// A shard, or a change to it, on its way to a rank.
struct parcel {
  int shard = 0;
  int to = 0;
  shard_image bytes;
};

/// What a member puts into a collective for its shards.
struct shard_message {
  const observed_worker* from = nullptr;
  std::vector<std::uint32_t> report;
  std::vector<parcel> parcels;
};

/// Where a role's shards really are.
struct shard_history {
  std::map<checkpoint_rank, std::map<int, shard_image>> on_disk;
  std::vector<std::vector<const observed_worker*>> holders;  ///< By shard, as of the last moves that all finished.
  std::map<std::uint64_t, int> finished_moves;               ///< By generation.
};

/// The real `shard_store` and `shard_plan`, around shards that are one counter each. Two commits in three add 1 to it.
class simulated_shards {
 public:
  static constexpr int count = 7;

  simulated_shards(const observed_worker& self, invariant_checker& checker, rule broken)
      : self_{self}, checker_{checker}, broken_{broken} {
    store_->add(std::make_shared<counters>());
  }

  bool holds_any() const { return !store_->held().empty(); }
  bool is_hand_over() const { return plan_->is_hand_over(); }

  // In a commit.

  /// Does the work of this commit, and returns the changes for the copies.
  shard_message change(std::uint64_t commit) {
    shard_message changes;
    for (const int shard : store_->states().front()->owned) {
      if (value_at(shard, commit) == value_at(shard, commit - 1)) continue;
      std::byte* const record = (*store_)[shard].modify_record(0);
      *record = std::byte(std::to_integer<int>(*record) + 1);
    }
    for (const auto& [shard, from, to] : plan_->commit_routes()) {
      if (from == rank_ && (*store_)[shard].is_changed())
        (*store_)[shard].outgoing_change(changes.parcels.emplace_back(parcel{shard, to}).bytes);
    }
    return changes;
  }

  void receive_changes(const std::vector<shard_message>& all) {
    receive(all, [this](int shard) { store_->on_change_received(shard); });
  }

  void stage(const commit_id& commit) { store_->stage(commit, publish_); }

  void adopt(const commit_id& commit, bool is_in_sync) {
    if (is_in_sync && broken_ == rule::staged_shards_count) store_->stage({}, publish_);
    if (is_in_sync && store_->has_staged(commit)) ++checker_.counts["staged shards adopted in a sync"];
    store_->adopt(commit, publish_);
  }

  void check(std::uint64_t commit) const {
    for (const int shard : store_->held()) {
      require((*store_)[shard].records().front() == value_at(shard, commit), "every copy of a shard is of the commit");
    }
  }

  // In a sync.

  shard_message report_held(const rank_assignment& given, const gw::detail::replica& held, const commit_id& newest) {
    rank_ = given.rank;
    generation_ = given.generation;
    report_ = {.hands_over = given.hands_over};
    report_.add_held(*store_, held, newest);
    return {&self_, report_.encode()};
  }

  std::vector<int> on_counted(const std::vector<shard_message>& all, const commit_id& newest, shard_history& history) {
    members_.clear();
    std::vector<std::string> hosts;
    for (const shard_message& each : all) {
      members_.push_back(each.from);
      hosts.push_back(broken_ == rule::copies_are_on_other_hosts ? "" : each.from->host);
    }
    plan_.emplace(*store_, hosts);
    in_memory_ = tally(all);
    std::vector<int> missing = missing_shards(in_memory_);
    if (newest && !missing.empty()) on_loss(missing, history);
    if (broken_ == rule::missing_shards_are_noticed) missing.clear();
    return missing;
  }

  shard_message report_found(const std::map<int, shard_image>& files) {
    files_ = files;
    report_.shards.clear();
    for (const auto& [shard, image] : files) report_.shards.push_back(2 * shard);
    return {&self_, report_.encode()};
  }

  std::vector<int> on_found(const std::vector<shard_message>& all) { return missing_shards(on_disk_ = tally(all)); }

  shard_message begin_moves(shard_origin origin, shard_history& history) {
    broken_ == rule::shards_roll_back ? store_->stage({}, publish_) : store_->roll_back();
    if (origin != shard_origin::members) history.holders.clear();
    plan_->place(origin == shard_origin::members   ? in_memory_
                 : origin == shard_origin::created ? shard_map(count)
                                                   : on_disk_);
    const auto image_of = [&](int shard) {
      shard_image image = origin == shard_origin::checkpoint ? files_.at(shard) : shard_image(1);
      if ((*store_)[shard].role() != shard_role::none) (*store_)[shard].read_changed(image);
      return image;
    };
    shard_message moves;
    for (int shard = 0; shard < count; ++shard) {
      const bool makes_own = plan_->map()[shard].contains(rank_) && plan_->sources()[shard].contains(rank_);
      if (makes_own && (*store_)[shard].role() == shard_role::none)
        moves.parcels.push_back({shard, rank_, image_of(shard)});
    }
    for (const auto& [shard, from, to] : plan_->moves()) {
      if (from == rank_) moves.parcels.push_back({shard, to, image_of(shard)});
    }
    return moves;
  }

  void end_moves(const std::vector<shard_message>& all, shard_history& history) {
    receive(all, [this](int shard) { store_->on_shard_received(shard); });
    store_->on_moves_ended(publish_);
    if (++history.finished_moves[generation_] < std::ssize(members_)) return;
    history.holders.assign(count, {});
    for (int shard = 0; shard < count; ++shard) {
      for (const int rank : plan_->map()[shard].ranks) history.holders[shard].push_back(members_[rank]);
    }
    check_hosts(history);
  }

  void release() { store_->follow(plan_->map(), rank_, publish_); }

  // Checkpoints.

  /// Changes whenever there is something new to save.
  std::uint64_t snapshots() const { return snapshots_; }

  /// Returns the action that ends a write of the present snapshot.
  action begin_saving(checkpoint_rank rank, shard_history& history) const {
    return [shards = snapshot_, rank, &history] {
      const commit_id next = shards->staged();
      for (const int shard : shards->held()) {
        shards->read(shard, history.on_disk[rank][shard]);
        if (next) shards->read_staged(next, shard, history.on_disk[{rank.run, next.epoch, next.number}][shard]);
      }
    };
  }

  bool is_saved(const checkpoint_rank& rank, shard_history& history) const {
    return std::ranges::all_of(store_->held(), [&](int shard) { return history.on_disk[rank].contains(shard); });
  }

 private:
  struct counters final : gw::detail::shard_values {
    counters() : shard_values{{.shards = count}, 1} {}
    std::string signature() const override { return {}; }
    void create(int /*shard*/, shard_image& /*image*/) const override {}
    void load(int /*shard*/, std::span<const std::byte> /*image*/) override {}
    void drop(int /*shard*/) override {}
  };

  static std::byte value_at(int shard, std::uint64_t commit) { return std::byte(commit - (commit + shard % 3) / 3); }

  template <class OnReceived>
  void receive(const std::vector<shard_message>& all, OnReceived on_received) {
    for (const shard_message& each : all) {
      for (const auto& [shard, to, bytes] : each.parcels) {
        if (to != rank_) continue;
        (*store_)[shard].incoming() = bytes;
        on_received(shard);
      }
    }
  }

  shard_map tally(const std::vector<shard_message>& all) {
    std::vector<std::span<const std::uint32_t>> reports(all.size());
    for (std::size_t rank = 0; rank < all.size(); ++rank) reports[rank] = all[rank].report;
    return plan_->tally(reports);
  }

  void on_loss(const std::vector<int>& missing, shard_history& history) {
    // A group that the job has gone on without knows nothing of where the shards are now.
    if (!self_.is_in_job() || self_.generation != generation_) return;
    for (const int shard : missing) {
      require(history.holders.empty() || std::ranges::none_of(history.holders[shard], &observed_worker::is_in_job),
              "no committed shard is lost while a copy lives");
    }
    history.holders.clear();  // The commit is gone, so its other shards may go too.
    ++checker_.counts["groups that lacked a shard"];
    for (observed_worker* worker : checker_.workers) {
      if (worker->role == self_.role) worker->confirmed_commit = 0;
    }
  }

  void check_hosts(const shard_history& history) const {
    const std::string& first = history.holders.front().front()->host;
    const auto is_all_on = [](const auto& holders, const std::string& host) {
      return std::ranges::all_of(holders, [&](const observed_worker* each) { return each->host == host; });
    };
    if (std::ranges::all_of(history.holders, [&](const auto& holders) { return is_all_on(holders, first); })) return;
    for (const auto& holders : history.holders)
      require(!is_all_on(holders, holders.front()->host), "a shard outlives any one host");
  }

  const observed_worker& self_;
  invariant_checker& checker_;
  rule broken_;
  std::shared_ptr<gw::detail::shard_store> store_ = std::make_shared<gw::detail::shard_store>();
  std::shared_ptr<const gw::detail::shard_snapshot> snapshot_;
  std::uint64_t snapshots_ = 0;
  gw::detail::shard_store::publisher publish_ = [this](auto next) {
    snapshot_ = std::move(next);
    ++snapshots_;
  };
  int rank_ = 0;
  std::uint64_t generation_ = 0;
  gw::detail::shard_report report_;
  std::optional<gw::detail::shard_plan> plan_;
  std::vector<const observed_worker*> members_;
  shard_map in_memory_, on_disk_;
  std::map<int, shard_image> files_;
};

}  // namespace sim
