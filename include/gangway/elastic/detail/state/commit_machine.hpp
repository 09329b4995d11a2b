#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/elastic/detail/state/replica.hpp>

namespace gangway::detail {

enum class checkpoint_kind : std::uint8_t { none, background, durable };

/// How far a member with shards is with its part of the checkpoints, which are written side by side.
struct shard_progress {
  bool is_writing = false;
  std::uint64_t written = 0;  ///< The commit of this group that it has last written, or 0.
};

/// What a member asks of a commit. The strongest request of any member applies to all.
struct commit_request {
  bool roster_change = false;
  checkpoint_kind checkpoint = checkpoint_kind::none;
  bool must_match = true;  ///< Replicas that differ are an error. Otherwise rank 0's counts.
  /// Set if the state has shards. After the tally, `written` is 0 unless all members have written the same commit.
  std::optional<shard_progress> shards{};
};

/// One member's part in one commit, as a state machine with no I/O. Its caller performs `step()` and reports the
/// result.
///
/// The caller stages a copy of the value beside the commit before, and then there are two rounds. Whoever completes the
/// first knows that all members have staged, and adopts its copy. Whoever completes the second knows that all have
/// adopted theirs. A member votes only once it has staged the changes to all the shards that it holds. The caller may
/// abandon the machine at any step.
class commit_machine {
 public:
  enum class step_kind : std::uint8_t {
    stage_shards,  ///< Send each changed shard to its copies, receive the others', and call `on_shards_staged`.
    vote,          ///< Reduce the first `vote_count()` of `votes()` with `max` over all members, and call `on_tally`.
    refuse,        ///< Gather every member's staged hash, and fail with their `mismatch`.
    take_rank_0,   ///< Broadcast rank 0's staged copy, and call `on_taken`.
    adopt,         ///< Make the staged copy the agreed one, and call `on_adopted`.
    confirm,       ///< Run a barrier, and call `on_confirmed`.
    done,
  };
  using ballot = std::array<std::uint64_t, 8>;

  commit_machine(replica& self, std::uint64_t staged_hash, commit_request request);

  step_kind step() const { return step_; }
  ballot votes() const;
  std::size_t vote_count() const { return request_.shards ? 8 : 5; }

  void on_shards_staged() { step_ = step_kind::vote; }
  void on_tally(const ballot& tally);
  void on_taken(std::uint64_t hash);
  void on_adopted();
  void on_confirmed() { step_ = step_kind::done; }

  /// The error that names the ranks whose hash is not the most common one.
  error mismatch(std::span<const std::uint64_t> hashes) const;

  /// After the tally, what all members are to do.
  const commit_request& request() const { return request_; }

  /// After the adoption, whether the value differs from that of the commit before.
  bool changed() const { return self_.agreed.hash != hash_before_; }

 private:
  replica& self_;
  commit_request request_;
  std::uint64_t hash_before_;
  step_kind step_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/commit_machine.ipp>
#endif
