#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include <gangway/elastic/detail/state/commit_machine.hpp>
#include <gangway/elastic/detail/state/sync_machine.hpp>

#include "sim/commit_checker.hpp"
#include "sim/scenario.hpp"
#include "sim/simulated_shards.hpp"

namespace sim {

using gw::detail::checkpoint_offer;
using gw::detail::commit_machine;
using gw::detail::replica;
using gw::detail::sync_machine;

/// A folder that all members of a role share.
struct simulated_folder {
  std::map<checkpoint_rank, std::uint64_t> values;
  std::uint64_t runs = 0;
  shard_history shards;
};

/// What a member puts into a collective, and what all get back.
struct contribution {
  replica held;
  checkpoint_offer offer;
  commit_machine::ballot votes{};
  shard_message shards{};
};
struct gathered {
  std::vector<replica> replicas;
  std::vector<checkpoint_offer> offers;
  commit_machine::ballot tally{};
  std::vector<shard_message> shards;

  void add(const contribution& part) {
    replicas.push_back(part.held);
    offers.push_back(part.offer);
    if (part.shards.from != nullptr || !part.shards.parcels.empty()) shards.push_back(part.shards);
    for (std::size_t at = 0; at < tally.size(); ++at) tally[at] = std::max(tally[at], part.votes[at]);
  }
};

/// The worker around a `simulated_state`. A continuation never runs if the group ends first.
class state_owner {
 public:
  virtual ~state_owner() = default;

  virtual void gather(const contribution& own, std::function<void(const gathered&)> next) = 0;
  virtual void send_value(int to, std::uint64_t value) = 0;
  virtual void receive_value(std::function<void(std::uint64_t)> next) = 0;

  virtual void on_synced() = 0;
  virtual void on_agreed(bool changed) = 0;
  virtual void on_committed(const gw::detail::commit_request& agreed) = 0;
  virtual void fail(const gw::error& cause) = 0;
};

/// The real `commit_machine` and `sync_machine`, around a value that is one number and is its own hash.
class simulated_state {
 public:
  std::uint64_t value = 0;

  simulated_state(state_owner& owner, const observed_worker& self, invariant_checker& checker, const scenario& plan)
      : owner_{owner}, checker_{checker.commits}, broken_{plan.broken} {
    if (plan.has_shards) shards_.emplace(self, checker, broken_);
  }

  const replica& held() const { return held_; }
  bool holds_shards() const { return shards_ && shards_->holds_any(); }
  bool is_hand_over() const { return shards_ && shards_->is_hand_over(); }

  void sync(const rank_assignment& given, simulated_folder& folder) {
    if (broken_ == rule::commits_need_every_member && held_.staged) held_.adopt_staged();
    place_ = given;
    folder_ = &folder;
    syncing_.emplace(held_, given.rank, given.generation,
                     gw::detail::job_history{given.must_resume, given.may_be_behind, given.run}, shards_.has_value());
    continue_sync();
  }

  void commit(gw::detail::commit_request request) {
    if (shards_) request.shards.emplace();
    committing_.emplace(held_, value, request);
    checker_.reached(held_.staged, place_.rank, place_.size);
    continue_commit();
  }

  bool is_saved() const {
    if (held_.agreed.number == 0) return true;
    if (!shards_) return folder_->values.lower_bound(held_.rank()) != folder_->values.end();
    return !holds_shards() || (folder_->values.contains(rank()) && shards_->is_saved(rank(), folder_->shards));
  }

  /// Whether a job could resume from the present commit.
  bool is_checkpoint_complete() const {
    return is_saved() && (!shards_ || folder_->shards.on_disk[rank()].size() == simulated_shards::count);
  }

  /// Returns true once for each commit, and again when the shards held have changed.
  bool has_news_to_save() {
    const std::pair now{rank(), shards_ ? shards_->snapshots() : 0};
    return held_.agreed.number > 0 && std::exchange(last_saved_, now) != now;
  }

  /// Returns the action that ends a write of the present commit.
  action begin_saving() const {
    if (held_.agreed.number == 0 || (shards_ && !holds_shards())) return [] {};
    const action save_shards = shards_ ? shards_->begin_saving(rank(), folder_->shards) : [] {};
    return [this, save_shards, saved = held_.agreed, as = rank()] {
      checker_.counted(saved);
      save_shards();
      folder_->values[as] = saved.hash;
    };
  }

 private:
  checkpoint_rank rank() const { return shards_ ? held_.rank_with_shards() : held_.rank(); }

  /// The changes travel in a collective, which a member may leave before it has received them.
  void stage_shards() {
    shard_message changes = shards_->change(held_.staged.number);
    const auto finish = [this](const gathered& all) {
      shards_->receive_changes(all.shards);
      shards_->stage(held_.staged);
      committing_->on_shards_staged();
      continue_commit();
    };
    if (broken_ != rule::shards_are_staged_before_the_vote)
      return owner_.gather({.shards = std::move(changes)}, finish);
    late_changes_ = std::move(changes);
    finish({});
  }

  void continue_commit() {
    using enum commit_machine::step_kind;
    commit_machine& machine = *committing_;
    if (machine.step() == done) return owner_.on_committed(machine.request());
    if (machine.step() == commit_machine::step_kind::stage_shards) return this->stage_shards();
    if (machine.step() == adopt) {
      machine.on_adopted();
      if (shards_) shards_->adopt(held_.agreed, false);
      if (shards_) shards_->check(held_.agreed.number);
      checker_.counted(held_.agreed);
      owner_.on_agreed(machine.changed() || broken_ == rule::progress_is_a_change);
      if (broken_ == rule::commits_are_confirmed) machine.on_confirmed();
      return continue_commit();
    }
    owner_.gather({.held = held_, .votes = machine.votes(), .shards = std::exchange(late_changes_, {})},
                  [this, &machine](const gathered& all) {
                    if (shards_) shards_->receive_changes(all.shards);
                    if (machine.step() == refuse) return owner_.fail(machine.mismatch(staged_hashes(all)));
                    if (machine.step() == vote) {
                      commit_machine::ballot tally = all.tally;
                      if (broken_ == rule::replicas_are_compared) tally[1] = ~tally[0];
                      machine.on_tally(tally);
                    } else if (machine.step() == take_rank_0) {
                      machine.on_taken(value = all.replicas.front().staged.hash);
                    } else {
                      machine.on_confirmed();
                    }
                    continue_commit();
                  });
  }

  static std::vector<std::uint64_t> staged_hashes(const gathered& all) {
    std::vector<std::uint64_t> hashes(all.replicas.size());
    std::ranges::transform(all.replicas, hashes.begin(), [](const replica& each) { return each.staged.hash; });
    return hashes;
  }

  void continue_sync() {
    using enum sync_machine::step_kind;
    sync_machine& machine = *syncing_;
    switch (machine.step()) {
      case exchange:
        return gather_in_sync({.held = held_}, [this](const gathered& all) { syncing_->on_replicas(all.replicas); });
      case survey:
        return gather_in_sync({.offer = make_offer()},
                              [this](const gathered& all) { syncing_->on_offers(all.offers); });
      case load:
      case create:
        machine.on_staged(machine.step() == load ? folder_->values.at(*machine.resumed()) : held_.agreed.hash);
        checker_.began_with(held_.staged);
        break;
      case receive:
        return owner_.receive_value([this](std::uint64_t sent) {
          syncing_->on_staged(sent);
          continue_sync();
        });
      case adopt:
        machine.on_adopted();
        if (shards_) shards_->adopt(held_.agreed, true);
        break;
      case send:
        owner_.send_value(machine.peer(), held_.agreed.hash);
        machine.on_step_done();
        break;
      case done:
        checker_.counted(held_.agreed);
        if (shards_) shards_->check(held_.agreed.number);
        value = held_.agreed.hash;
        return owner_.on_synced();
      default:
        return continue_with_shards();
    }
    continue_sync();
  }

  void continue_with_shards() {
    using enum sync_machine::step_kind;
    sync_machine& machine = *syncing_;
    shard_history& history = folder_->shards;
    switch (machine.step()) {
      case count_shards:
        return gather_in_sync({.shards = shards_->report_held(place_, held_, machine.newest())},
                              [&](const gathered& all) {
                                machine.on_shards_counted(shards_->on_counted(all.shards, machine.newest(), history));
                              });
      case find_shards:
        return gather_in_sync({.shards = shards_->report_found(history.on_disk[*machine.resumed()])},
                              [&](const gathered& all) { machine.on_shards_found(shards_->on_found(all.shards)); });
      case move_shards: {
        shard_message moves = shards_->begin_moves(machine.origin(), history);
        if (broken_ == rule::shards_are_dropped_last) shards_->release();
        return gather_in_sync({.shards = std::move(moves)}, [&](const gathered& all) {
          shards_->end_moves(all.shards, history);
          machine.on_step_done();
        });
      }
      case confirm:
        return gather_in_sync({}, [&](const gathered& /*all*/) { machine.on_step_done(); });
      default:
        shards_->release();
        machine.on_step_done();
        return continue_sync();
    }
  }

  checkpoint_offer make_offer() {
    const auto& values = folder_->values;
    const auto end = syncing_->incomplete() ? values.lower_bound(*syncing_->incomplete()) : values.end();
    const bool is_found = end != values.begin();
    return {is_found, is_found ? std::prev(end)->first : checkpoint_rank{}, ++folder_->runs};
  }

  void gather_in_sync(const contribution& own, std::function<void(const gathered&)> take) {
    owner_.gather(own, [this, take = std::move(take)](const gathered& all) {
      try {
        take(all);
      } catch (const gw::error& lost) {
        checker_.has_lost_state = true;
        return owner_.fail(lost);
      }
      continue_sync();
    });
  }

  state_owner& owner_;
  commit_checker& checker_;
  rule broken_;
  replica held_;
  rank_assignment place_;
  simulated_folder* folder_ = nullptr;
  std::optional<simulated_shards> shards_;
  shard_message late_changes_;
  std::pair<checkpoint_rank, std::uint64_t> last_saved_;
  std::optional<sync_machine> syncing_;
  std::optional<commit_machine> committing_;
};

}  // namespace sim
