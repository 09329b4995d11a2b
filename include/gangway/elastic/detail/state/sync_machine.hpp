#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/state/replica.hpp>

namespace gangway::detail {

/// What the driver knows of the job's earlier groups.
struct job_history {
  /// The job has committed before. If no member and no checkpoint holds a commit, fail instead of starting over.
  bool must_resume = false;
  /// The job may have gone on without these members. Load a checkpoint if it is newer than every member's commit.
  bool may_be_behind = false;
  std::uint64_t run = 0;  ///< 0 if no group has synced.
};

/// What a member has found in its checkpoint folder.
struct checkpoint_offer {
  std::uint64_t is_found = 0;
  checkpoint_rank rank;
  std::uint64_t next_run = 1;     ///< Above the run of every file there.
  std::uint64_t is_required = 0;  ///< A job must not start from an older one, even if shards of this one are missing.
};

/// Where a new group's shards come from.
enum class shard_origin : std::uint8_t { members, checkpoint, created };

/// One member's part in giving a new group the newest commit, as a state machine with no I/O. Its caller performs
/// `step()` and reports the result. It may abandon the machine at any step, and then still holds a whole commit.
///
/// With shards, a commit counts only if the group has every one of them, in memory or else in checkpoints.
class sync_machine {
 public:
  enum class step_kind : std::uint8_t {
    exchange,      ///< Gather every member's replica, and call `on_replicas`.
    count_shards,  ///< Gather which shards of `newest()` each member holds, and call `on_shards_counted`.
    survey,        ///< Gather every member's `checkpoint_offer`, and call `on_offers`.
    find_shards,   ///< Gather which shards of `resumed()` each member can read, and call `on_shards_found`.
    load,          ///< Stage the checkpoint that this member has offered, and call `on_staged`.
    create,        ///< Stage the value as it is, and call `on_staged`.
    receive,       ///< Stage the commit that `peer()` sends, and call `on_staged`.
    adopt,         ///< Make the staged copy the agreed one, and call `on_adopted`.
    send,          ///< Send the agreed commit to `peer()`, and call `on_step_done`.
    move_shards,   ///< Roll the shards back, get those that the new map adds from `origin()`, and call `on_step_done`.
    confirm,       ///< Run a barrier, and call `on_step_done`.
    release_shards,  ///< Drop the shards that the new map takes away, and call `on_step_done`.
    done,
  };

  sync_machine(replica& self, int rank, std::uint64_t generation, job_history history, bool has_shards = false);

  step_kind step() const { return next_ < plan_.size() ? plan_[next_].kind : step_kind::done; }
  int peer() const { return plan_[next_].peer; }

  void on_replicas(std::span<const replica> members);

  void on_shards_counted(std::span<const int> missing);

  /// Throws `errc::job_failed` if the job's commits are lost, and `errc::bad_input` if it has only incomplete
  /// checkpoints.
  void on_offers(std::span<const checkpoint_offer> offers);

  /// Throws `errc::bad_input` if the job was to start from that checkpoint, and shards of it are missing.
  void on_shards_found(std::span<const int> missing);

  void on_staged(std::uint64_t hash);
  void on_adopted();
  void on_step_done() { advance(); }

  const commit_id& newest() const { return newest_.agreed; }
  shard_origin origin() const { return origin_; }

  /// For the survey: a checkpoint with shards missing. Only older ones may be offered.
  const std::optional<checkpoint_rank>& incomplete() const { return incomplete_; }

  /// Says what has made the group go back to a checkpoint, or to an older one than the newest. Empty if nothing has.
  const std::string& setback() const { return setback_; }

  /// For the survey: the job has begun before, in this run, so the options that choose its start have had their effect.
  bool continues() const { return newest_.agreed || history_.must_resume; }
  std::uint64_t run() const { return newest_.agreed ? newest_.run : history_.run; }

  /// The checkpoint from which the group resumes, if any.
  const std::optional<checkpoint_rank>& resumed() const { return resumed_; }

 private:
  struct planned_step {
    step_kind kind;
    int peer = 0;
  };

  /// Once it is known what the members hold.
  void plan_survey_or_transfers(std::span<const replica> members);

  /// Once it is known which checkpoint counts, if any.
  void plan_start();

  /// The number of members that hold the commit doubles in each round.
  void plan_transfers(std::span<const replica> members);

  void advance();

  replica& self_;
  int rank_;
  std::uint64_t epoch_;
  job_history history_;
  replica newest_;  ///< What this member is to adopt.
  bool has_shards_;
  bool has_surveyed_ = false;
  std::vector<replica> members_;  ///< While the shards are counted.
  checkpoint_offer best_offer_;   ///< With the highest `next_run` of all.
  int source_ = 0;                ///< The rank that has made it.
  shard_origin origin_ = shard_origin::members;
  std::optional<checkpoint_rank> incomplete_;
  std::string setback_;
  std::optional<checkpoint_rank> resumed_;
  std::vector<planned_step> plan_{{step_kind::exchange}};
  std::size_t next_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/sync_machine.ipp>
#endif
