#pragma once

#include <memory>
#include <optional>
#include <string>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/event.hpp>
#include <gangway/elastic/checkpoint_options.hpp>
#include <gangway/elastic/detail/state/commit_machine.hpp>
#include <gangway/elastic/detail/state/commit_saver.hpp>
#include <gangway/elastic/detail/state/sync_machine.hpp>
#include <gangway/elastic/detail/state/writer_election.hpp>

namespace gangway::detail {

/// The part that a member with a folder takes in its group's checkpoints: which file it offers to resume from, and when
/// it writes. One member of each distinct folder writes, and the members elect it at their group's first checkpoint.
/// With shards every member writes.
class member_checkpoints {
 public:
  member_checkpoints(const checkpoint_options& options, std::string signature, std::string layout);

  const checkpoint_folder& folder() const { return folder_; }
  const std::shared_ptr<commit_saver>& saver() const { return saver_; }

  // In a sync.

  checkpoint_offer survey(const sync_machine& syncing);
  const checkpoint_file& offered() const { return *offered_; }
  void on_synced(const sync_machine& syncing, const replica& self);

  /// Call it whenever the agreed commit or its rank has changed, or the shards have.
  void hold(const replica& self, std::shared_ptr<const saved_state> agreed,
            std::shared_ptr<const shard_snapshot> shards = nullptr);

  // In a commit.

  bool is_due() const { return next_.passed(); }
  void make_due() { next_ = duration{}; }

  shard_progress progress(const replica& self) const;

  /// Between the two rounds. Elects the writers if the members have agreed on a checkpoint.
  void on_agreed(const replica& self, const commit_request& request);

  /// Starts the write in the background, if it is this member's.
  void on_confirmed(const replica& self, const commit_request& request);

  void end_election() { election_.reset(); }

  bool is_writer() const { return is_writer_.value_or(false); }

  /// The failure of a write in the background, unless another has been reported a moment ago.
  std::optional<error> take_failure();

  /// Waits for the writes in the background. Throws if the last one fails.
  void flush();

 private:
  checkpoint_options options_;
  checkpoint_folder folder_;
  std::shared_ptr<commit_saver> saver_;
  std::optional<checkpoint_file> offered_, newest_;
  commit_id resumed_;  ///< The commit that was loaded, if it is this folder's newest already.
  std::optional<writer_election> election_;
  std::optional<bool> is_writer_;
  bool owes_write_ = false;
  checkpoint_rank completed_;
  deadline next_;
  clock::time_point next_report_;
  clock::time_point stuck_at_ = clock::time_point::max();  ///< When a write of shards will have taken too long.
};

event checkpoint_failed(const error& cause);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/member_checkpoints.ipp>
#endif
