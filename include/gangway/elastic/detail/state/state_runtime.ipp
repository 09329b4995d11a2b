#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <functional>
#include <utility>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/shards/shard_runtime.hpp>
#include <gangway/elastic/detail/state/commit_transfer.hpp>
#include <gangway/elastic/detail/state/state_runtime.hpp>
#include <gangway/elastic/detail/state/worker_savers.hpp>
#include <gangway/elastic/roster_change.hpp>
#include <gangway/elastic/sharded_base.hpp>
#include <gangway/group/detail/api/elastic_access.hpp>
#include <gangway/group/detail/api/group_access.hpp>
#include <gangway/group/detail/failure/planned_revocation.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

/// Every member's `own`, by rank.
template <class T>
std::vector<T> gather_from_all(process_group& group, const T& own) {
  // Usually the members agree, but for one newcomer whose value is all zeros. One allreduce finds that out, with bytes
  // in proportion to the logarithm of their number.
  using words = std::array<std::uint32_t, sizeof(T) / sizeof(std::uint32_t)>;
  struct maxima {
    words value{}, complement{};
    std::uint32_t newcomer = 0, newcomer_from_end = 0;  ///< Its rank, counted from 1.
  } ours{std::bit_cast<words>(own)};
  const auto size = static_cast<std::uint32_t>(group.size());
  if (ours.value == words{}) {
    ours.newcomer = group.rank() + 1;
    ours.newcomer_from_end = size - group.rank();
  } else {
    std::ranges::transform(ours.value, ours.complement.begin(), std::bit_not{});
  }
  auto reduced = std::bit_cast<std::array<std::uint32_t, sizeof ours / sizeof(std::uint32_t)>>(ours);
  group.allreduce(reduced, max);
  const auto most = std::bit_cast<maxima>(reduced);
  std::vector<T> all(size, std::bit_cast<T>(most.value));
  if (most.value == words{}) return all;
  const bool others_agree = std::ranges::equal(most.value, most.complement, {}, std::bit_not{});
  if (others_agree && most.newcomer == 0) return all;
  if (others_agree && most.newcomer + most.newcomer_from_end == size + 1) {
    all[most.newcomer - 1] = std::bit_cast<T>(words{});
    return all;
  }
  group.allgather(std::as_bytes(std::span{&own, 1}), std::as_writable_bytes(std::span{all}));
  return all;
}

GANGWAY_INLINE state_runtime::state_runtime(state_value& value, checkpoint_options options)
    : value_{value}, options_{std::move(options)} {}

GANGWAY_INLINE state_runtime::~state_runtime() {
  if (!checkpoints_ || has_worker_) return;
  try {
    if (is_synced_in_worker_) checkpoints_->saver()->save();
    checkpoints_->flush();
  } catch (const error& cause) {
    report(checkpoint_failed(cause));
  }
}

GANGWAY_INLINE void state_runtime::attach(sharded_base& shards) {
  if (shards_ && shards.store_ == shards_->store()) return;
  if (shards.store_) fail(errc::invalid_argument, "cannot attach shards to a second state");
  if (has_worker_ || checkpoints_ || replica_.agreed)
    fail(errc::invalid_argument, "cannot attach shards to a state that is in use; do it before elastic() or sync()");
  if (!shards_) {
    shard_store::publisher publish;
    if (!options_.folder.empty())
      publish = [this](auto held) { checkpoints_->hold(replica_, agreed_, std::move(held)); };
    shards_ = std::make_unique<shard_runtime>(std::move(publish));
  }
  shards.values_->version = options_.version;
  shards.store_ = shards_->store();
  shards.first_shard_ = shards.store_->add(shards.values_);
}

GANGWAY_INLINE bool state_runtime::holds_shards() const { return shards_ && !shards_->store()->held().empty(); }

GANGWAY_INLINE bool state_runtime::is_hand_over() const { return shards_ && shards_->is_hand_over(); }

GANGWAY_INLINE void state_runtime::commit(bool is_durable) {
  value_equals_commit_ = false;
  if (group_ == nullptr) {
    fail(errc::invalid_argument,
         "cannot commit a state that has no group; commit inside worker.elastic(), or call sync() first");
  }
  if (is_leaving_group_) {
    if (job_.on_mistake) job_.on_mistake(swallowed_roster_change(group_->rank()));
    throw swallowed_roster_change(group_->rank());
  }
  const std::uint64_t hash = stage_value();
  commit_request request{.roster_change = job_.change_pending && job_.change_pending(),
                         .must_match = options_.replicas == replica_check::must_match};
  if (checkpoints_ && checkpoints_->is_due()) request.checkpoint = checkpoint_kind::background;
  if (checkpoints_ && is_durable) request.checkpoint = checkpoint_kind::durable;
  if (shards_) request.shards = checkpoints_ ? checkpoints_->progress(replica_) : shard_progress{};
  commit_machine committing{replica_, hash, request};
  try {
    while (committing.step() != commit_machine::step_kind::done) perform(committing);
    finish_commit(committing.request());
  } catch (const error& cause) {
    if (!is_planned_revocation(cause) || committing.step() < commit_machine::step_kind::confirm) throw;
  }
  committed_at_ = clock::now();
  if (!committing.request().roster_change) return;
  is_leaving_group_ = value_equals_commit_ = true;
  begin_roster_change(*group_);
  throw roster_change{};
}

GANGWAY_INLINE void state_runtime::perform(commit_machine& committing) {
  using enum commit_machine::step_kind;
  switch (committing.step()) {
    case stage_shards:
      shards_->stage(*group_, replica_.staged);
      return committing.on_shards_staged();
    case vote: {
      commit_machine::ballot votes = committing.votes();
      vote_on_commit(*group_, std::span{votes}.first(committing.vote_count()));
      return committing.on_tally(votes);
    }
    case refuse:
      group_->revoke(committing.mismatch(gather_from_all(*group_, staged_->hash)));
      return confirm_commit(*group_);  // Throws the cause, as any call on a revoked group does.
    case take_rank_0: {
      // A broadcast that fails leaves a mix of two copies. Even with equal hashes, those may be in different orders.
      const commit_id own = std::exchange(replica_.staged, {});
      broadcast_commit(*group_, 0, *staged_);
      replica_.staged = own;
      // Loading reorders an unordered container, so if any member loads one, all must.
      if (staged_->hash != own.hash || staged_->has_unordered) read_value(*staged_);
      return committing.on_taken(staged_->hash);
    }
    case adopt: {
      committing.on_adopted();
      const bool changed = committing.changed() || (shards_ && shards_->store()->is_changed());
      on_adopted();
      if (job_.on_commit) job_.on_commit(replica_.agreed.number, changed);
      if (checkpoints_) checkpoints_->on_agreed(replica_, committing.request());
      return;
    }
    case confirm:
      confirm_commit(*group_);
      if (checkpoints_) checkpoints_->on_confirmed(replica_, committing.request());
      return committing.on_confirmed();
    case done:
      return;
  }
}

GANGWAY_INLINE void state_runtime::on_adopted() {
  std::swap(agreed_, staged_);
  if (shards_) return shards_->adopt(replica_.agreed);
  if (checkpoints_) checkpoints_->hold(replica_, agreed_);
}

GANGWAY_INLINE void state_runtime::finish_commit(const commit_request& agreed) {
  if (agreed.checkpoint == checkpoint_kind::durable) {
    run_collectively(*group_, [&] {
      if (checkpoints_ && checkpoints_->is_writer()) checkpoints_->saver()->save(call_timeout_of(*group_));
    });
    if (shards_ && checkpoints_)
      run_collectively(*group_, [&] { checkpoints_->folder().on_complete(replica_.rank_with_shards()); });
  }
  if (const auto failure = checkpoints_ ? checkpoints_->take_failure() : std::nullopt) {
    report(checkpoint_failed(*failure));
  }
}

GANGWAY_INLINE void state_runtime::sync(process_group& group, sync_options options) {
  detach();
  job_ = std::move(options);
  const commit_id unmodified = std::exchange(value_equals_commit_, false) ? replica_.agreed : commit_id{};
  sync_machine syncing{
      replica_, group.rank(), group.generation(), {job_.must_resume, job_.may_be_behind, job_.run}, shards_ != nullptr};
  try {
    open_folder();
    claim_ = {};
    if (checkpoints_) claim_ = folder_claim{options_.folder};
    if (worker_savers* savers = worker_savers::of_this_thread(); savers != nullptr && checkpoints_) {
      savers->add(checkpoints_->saver());
      is_synced_in_worker_ = true;
    }
    while (syncing.step() != sync_machine::step_kind::done) perform(syncing, group);
  } catch (const error& cause) {
    group.revoke(cause);
    throw;
  }
  if (checkpoints_ && !shards_) {
    checkpoints_->on_synced(syncing, replica_);
    checkpoints_->hold(replica_, agreed_);
  }
  if (replica_.agreed != unmodified || agreed_->has_unordered) read_value(*agreed_);
  if (shards_) shards_->set_group(&group);
  group_ = &group;
}

GANGWAY_INLINE void state_runtime::perform(sync_machine& syncing, process_group& group) {
  using enum sync_machine::step_kind;
  switch (syncing.step()) {
    case exchange:
      return syncing.on_replicas(gather_from_all(group, replica_));
    case survey:
      return syncing.on_offers(
          gather_from_all(group, checkpoints_ ? checkpoints_->survey(syncing) : checkpoint_offer{}));
    case load:
      return syncing.on_staged(stage_checkpoint());
    case create:
      if (checkpoints_) checkpoints_->folder().require_start(false);
      if (replica_.agreed) read_value(*agreed_);  // Shards are lost before the first commit, and the work has begun.
      return syncing.on_staged(stage_value());
    case receive:
      receive_commit(group, syncing.peer(), staging_buffer());
      return syncing.on_staged(staged_->hash);
    case adopt:
      syncing.on_adopted();
      return on_adopted();
    case send:
      send_commit(group, syncing.peer(), *agreed_);
      return syncing.on_step_done();
    default:
      return perform_on_shards(syncing, group);
  }
}

GANGWAY_INLINE void state_runtime::perform_on_shards(sync_machine& syncing, process_group& group) {
  using enum sync_machine::step_kind;
  switch (syncing.step()) {
    case count_shards:
      return syncing.on_shards_counted(shards_->count(group, replica_, syncing.newest(), job_.hands_over));
    case find_shards:
      return syncing.on_shards_found(shards_->find(group, checkpoints_->folder().find_shards(*syncing.resumed())));
    case move_shards:
      if (group.rank() == 0 && !syncing.setback().empty()) {
        const auto cause = fmt::format("{}; the job goes back to commit {}", syncing.setback(), replica_.agreed.number);
        report({.name = "shards_lost", .fields = {{"cause", cause}}});
      }
      if (checkpoints_) checkpoints_->on_synced(syncing, replica_);
      shards_->move(group, syncing.origin());
      break;
    case confirm:
      confirm_commit(group);
      break;
    default:
      shards_->release(group);
      if (checkpoints_ && shards_->has_lost_host()) checkpoints_->make_due();
  }
  syncing.on_step_done();
}

GANGWAY_INLINE std::uint64_t state_runtime::stage_checkpoint() {
  const checkpoint_file& file = checkpoints_->offered();
  staging_buffer() = {};
  *staged_ = checkpoints_->folder().resume(
      file, [&](state_reader& in) { value_.load(in); }, [&](state_writer& out) { value_.save(out); });
  if (job_.on_event) {
    report({.name = "checkpoint_resumed",
            .fields = {{"file", file.path.string()}, {"commit", static_cast<std::int64_t>(file.rank.number)}}});
  }
  return staged_->hash;
}

GANGWAY_INLINE void state_runtime::detach() {
  group_ = nullptr;
  job_ = {};
  is_leaving_group_ = false;
  if (shards_) shards_->set_group(nullptr);
  if (checkpoints_) checkpoints_->end_election();
}

GANGWAY_INLINE void state_runtime::restore() {
  if (!replica_.agreed) fail(errc::invalid_argument, "cannot restore a state that holds no commit");
  read_value(*agreed_);
  if (shards_) shards_->store()->restore();
}

GANGWAY_INLINE std::shared_ptr<commit_saver> state_runtime::saver_for_role(std::string_view role) {
  has_worker_ = true;
  if (options_.folder.empty()) return nullptr;
  if (role != "worker" && !checkpoints_) options_.folder /= role;
  open_folder();
  return checkpoints_->saver();
}

GANGWAY_INLINE void state_runtime::open_folder() {
  if (!options_.folder.empty() && !checkpoints_)
    checkpoints_.emplace(options_, value_.signature(), shards_ ? shards_->layout() : "");
}

GANGWAY_INLINE saved_state& state_runtime::staging_buffer() {
  replica_.staged = {};
  if (checkpoints_) checkpoints_->saver()->writer().reclaim(staged_);
  return *staged_;
}

GANGWAY_INLINE std::uint64_t state_runtime::stage_value() {
  save_value(staging_buffer(), options_.version, [&](state_writer& out) { value_.save(out); });
  return staged_->hash;
}

GANGWAY_INLINE void state_runtime::read_value(const saved_state& saved) {
  load_value(saved, [&](state_reader& in) { value_.load(in); });
}

GANGWAY_INLINE void state_runtime::report(event what) const {
  if (job_.on_event) return job_.on_event(std::move(what));
  const char* subject = what.name == "checkpoint_failed" ? "a checkpoint has failed: " : "";
  std::fprintf(stderr, "gangway: %s%s\n", subject, what.text("cause").c_str());
}

GANGWAY_INLINE error swallowed_roster_change(int rank) {
  return {errc::invalid_argument,
          fmt::format("rank {}'s loop has caught roster_change and gone on; a catch (...) inside worker.elastic must "
                      "rethrow it",
                      rank),
          rank};
}

}  // namespace gangway::detail
