#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include <gangway/elastic/detail/state/commit_machine.hpp>
#include <gangway/elastic/detail/state/sync_machine.hpp>

#include "sim/commit_checker.hpp"
#include "sim/scenario.hpp"

namespace sim {

using gw::detail::checkpoint_offer;
using gw::detail::commit_machine;
using gw::detail::replica;
using gw::detail::sync_machine;

/// The newest checkpoint in a folder that all members of a role share.
struct simulated_folder {
  std::optional<checkpoint_rank> newest;
  std::uint64_t value = 0;
  std::uint64_t runs = 0;
};

/// What a member puts into a collective, and what all get back.
struct contribution {
  replica held;
  checkpoint_offer offer;
  commit_machine::ballot votes{};
};
struct gathered {
  std::vector<replica> replicas;
  std::vector<checkpoint_offer> offers;
  commit_machine::ballot tally{};

  void add(const contribution& part) {
    replicas.push_back(part.held);
    offers.push_back(part.offer);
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

  simulated_state(state_owner& owner, commit_checker& checker, rule broken)
      : owner_{owner}, checker_{checker}, broken_{broken} {}

  const replica& held() const { return held_; }

  void sync(const rank_assignment& given, simulated_folder& folder) {
    if (broken_ == rule::commits_need_every_member && held_.staged) held_.adopt_staged();
    place_ = given;
    folder_ = &folder;
    syncing_.emplace(held_, given.rank, given.generation,
                     gw::detail::job_history{given.must_resume, given.may_be_behind, given.run});
    continue_sync();
  }

  void commit(gw::detail::commit_request request) {
    committing_.emplace(held_, value, request);
    checker_.reached(held_.staged, place_.rank, place_.size);
    continue_commit();
  }

  bool is_saved() const { return held_.agreed.number == 0 || folder_->newest >= held_.rank(); }

  /// Returns the action that ends a write of the present commit.
  action begin_saving() const {
    return [this, saved = held_] {
      if (saved.agreed.number == 0) return;
      checker_.counted(saved.agreed);
      if (folder_->newest >= saved.rank()) return;
      folder_->newest = saved.rank();
      folder_->value = saved.agreed.hash;
    };
  }

 private:
  void continue_commit() {
    using enum commit_machine::step_kind;
    commit_machine& machine = *committing_;
    if (machine.step() == done) return owner_.on_committed(machine.request());
    if (machine.step() == adopt) {
      machine.on_adopted();
      checker_.counted(held_.agreed);
      owner_.on_agreed(machine.changed() || broken_ == rule::progress_is_a_change);
      if (broken_ == rule::commits_are_confirmed) machine.on_confirmed();
      return continue_commit();
    }
    owner_.gather({.held = held_, .votes = machine.votes()}, [this, &machine](const gathered& all) {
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
        return owner_.gather({.held = held_}, [this](const gathered& all) {
          syncing_->on_replicas(all.replicas);
          continue_sync();
        });
      case survey:
        offered_value_ = folder_->value;
        return owner_.gather(
            {.offer = {folder_->newest.has_value(), folder_->newest.value_or(checkpoint_rank{}), ++folder_->runs}},
            [this](const gathered& all) { take_offers(all); });
      case load:
      case create:
        machine.on_staged(machine.step() == load ? offered_value_ : value);
        checker_.began_with(held_.staged);
        break;
      case receive:
        return owner_.receive_value([this](std::uint64_t sent) {
          syncing_->on_staged(sent);
          continue_sync();
        });
      case adopt:
        machine.on_adopted();
        break;
      case send:
        owner_.send_value(machine.peer(), held_.agreed.hash);
        machine.on_step_done();
        break;
      case done:
        checker_.counted(held_.agreed);
        value = held_.agreed.hash;
        return owner_.on_synced();
      default:
        return;
    }
    continue_sync();
  }

  void take_offers(const gathered& all) {
    try {
      syncing_->on_offers(all.offers);
    } catch (const gw::error& lost) {
      checker_.has_lost_state = true;
      return owner_.fail(lost);
    }
    continue_sync();
  }

  state_owner& owner_;
  commit_checker& checker_;
  rule broken_;
  replica held_;
  rank_assignment place_;
  simulated_folder* folder_ = nullptr;
  std::uint64_t offered_value_ = 0;
  std::optional<sync_machine> syncing_;
  std::optional<commit_machine> committing_;
};

}  // namespace sim
