#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/state/folder_claim.hpp>
#include <gangway/elastic/detail/state/member_checkpoints.hpp>
#include <gangway/elastic/detail/state/state_value.hpp>
#include <gangway/elastic/detail/state/sync_options.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {
class sharded_base;
}  // namespace gangway

namespace gangway::detail {

class shard_runtime;

/// Performs the steps of `commit_machine` and `sync_machine` on a real group, value and folder.
class state_runtime {
 public:
  state_runtime(state_value& value, checkpoint_options options);
  state_runtime(const state_runtime&) = delete;
  state_runtime& operator=(const state_runtime&) = delete;

  /// Saves the last commit of a state that a worker's body has synced by hand, since the body may declare it. Without a
  /// worker, only finishes a checkpoint that is being written.
  ~state_runtime();

  void attach(sharded_base& shards);
  void commit(bool is_durable);
  void restore();
  void sync(process_group& group, sync_options options);
  void detach();

  const checkpoint_options& options() const { return options_; }
  const replica& held() const { return replica_; }
  clock::time_point committed_at() const { return committed_at_; }

  bool holds_shards() const;

  /// Whether the last sync was only to take the shards of members that go, so that the group must do no work.
  bool is_hand_over() const;

  /// For a worker, which saves the last commit when it ends. Null if there is no folder. Each role has its own state,
  /// even where one line of the program declares them all, and so its own subfolder.
  std::shared_ptr<commit_saver> saver_for_role(std::string_view role);

  /// Whether a commit has thrown `roster_change` since the last sync.
  bool is_leaving_group() const { return is_leaving_group_; }

  /// The program has gone on after `roster_change`, so the next sync must roll the value back.
  void mark_modified() { value_equals_commit_ = false; }

  /// The job delivers its result in another way, so it needs no checkpoint once it has finished.
  bool is_only_for_resuming = false;

 private:
  void perform(commit_machine& committing);
  void perform(sync_machine& syncing, process_group& group);
  void finish_commit(const commit_request& agreed);

  /// The steps of a sync that concern shards.
  void perform_on_shards(sync_machine& syncing, process_group& group);

  /// The staged copy has become the agreed one.
  void on_adopted();

  void open_folder();

  /// The buffer for the next commit. What it held no longer counts.
  saved_state& staging_buffer();

  /// These two return the hash.
  std::uint64_t stage_value();
  std::uint64_t stage_checkpoint();

  void read_value(const saved_state& saved);
  void report(event what) const;

  state_value& value_;
  checkpoint_options options_;
  replica replica_;
  std::shared_ptr<saved_state> agreed_ = std::make_shared<saved_state>();
  std::shared_ptr<saved_state> staged_ = std::make_shared<saved_state>();
  std::optional<member_checkpoints> checkpoints_;
  std::unique_ptr<shard_runtime> shards_;  ///< Null unless any are attached.
  folder_claim claim_;
  process_group* group_ = nullptr;
  sync_options job_;
  clock::time_point committed_at_;
  bool is_leaving_group_ = false;
  bool value_equals_commit_ = false;  ///< The last call threw `roster_change`, so no rollback is needed.
  bool has_worker_ = false;
  bool is_synced_in_worker_ = false;
};

/// The error for a program that has caught `roster_change` on this rank, and has gone on in the same group.
error swallowed_roster_change(int rank);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/state_runtime.ipp>
#endif
