#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <numeric>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/checkpoint_options.hpp>
#include <gangway/elastic/detail/state/saved_state.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {
namespace detail {

/// What a worker knows from the driver, and passes to `sync`.
struct sync_options {
  /// Called in each commit. If it returns true on any member, that commit throws `roster_change` on all of them.
  std::function<bool()> change_pending;
  /// The job has committed before. If no member and no checkpoint holds a commit, fail instead of starting over.
  bool must_resume = false;
  /// The job may have gone on without these members. Load a checkpoint if it is newer than every member's commit.
  bool may_be_behind = false;
};

}  // namespace detail

class worker;

/// Thrown on all members by a commit that has succeeded, to leave this group for the next. It is not a failure, and not
/// a `std::exception`, so that error handlers let it through.
struct roster_change {};

/// The part of `state<T>` that does not depend on T: commit, rollback, sync and checkpoints. Not thread-safe.
class state_base {
 public:
  state_base(const state_base&) = delete;
  state_base& operator=(const state_base&) = delete;
  virtual ~state_base();

  /// Collective. Saves a copy of the value, which must be the same on all members. Once this has returned on one
  /// member, every member holds the copy. If it throws `errc::peer_lost`, the next `sync` may or may not adopt it.
  void commit() { commit(false); }

  /// Collective. Commits, and writes a checkpoint regardless of the interval.
  void checkpoint() { commit(true); }

  /// Rolls the value back to the last commit. It involves no other member.
  void restore();

  /// Collective, and the first call on each new group, which must live until the next `sync` or `detach`. Sets the
  /// value to the newest commit that any member holds, else to the newest checkpoint, else to rank 0's value.
  void sync(process_group& group);

  /// Forgets the group. The value and the commit stay.
  void detach();

  /// The number of commits so far, including those before a resumed checkpoint.
  std::uint64_t commits() const { return number_; }

 protected:
  state_base();
  explicit state_base(checkpoint_options checkpoints);

  std::uint32_t version() const { return checkpoints_.version; }

  /// For a type without a `load` hook, which cannot convert from another version.
  void require_same_version(const state_reader& in) const;

 private:
  friend class worker;
  friend detail::private_access;

  struct commit_summary;

  virtual void save(state_writer& out) const = 0;
  virtual void load(state_reader& in) = 0;
  virtual std::string signature() const = 0;

  void commit(bool force_checkpoint);
  void require_usable_group() const;

  /// Overwrites the only copy, which halves the memory. If a hook throws, this member is left with no commit.
  void save_commit(std::uint64_t number);

  void sync(process_group& group, detail::sync_options options);
  std::vector<commit_summary> exchange_summaries(process_group& group, bool must_resume) const;

  /// Gives one member a first commit: the newest checkpoint, or else rank 0's value.
  void create_first_commit(process_group& group, bool must_resume);

  void load_checkpoint_if_newer(process_group& group, std::uint64_t newest_commit, std::uint64_t epoch);

  /// Sends the newest commit to the members that lack it. The number of members that have it doubles in each round.
  void replicate(process_group& group, std::span<const commit_summary> members, const commit_summary& newest);

  bool keeps_checkpoints() const { return !checkpoints_.folder.empty(); }

  /// Keeps roles apart: each has its own state, even where one line of the program declares them all.
  void use_checkpoint_subfolder(std::string_view name);

  /// Returns its commit number (0 if there is none) and the rank that has it. Hosts need not share the folder.
  std::pair<std::uint64_t, int> find_newest_checkpoint(process_group& group) const;

  std::uint64_t newest_local_checkpoint() const;
  void load_checkpoint(std::uint64_t number);

  /// For the last member that holds the commit, once it has no group.
  void checkpoint_without_group() const;

  checkpoint_options checkpoints_;
  deadline next_checkpoint_;
  detail::saved_state saved_;
  std::uint64_t number_ = 0;
  bool has_commit_ = false;           ///< `saved_` is a complete commit.
  bool value_equals_commit_ = false;  ///< The last call threw `roster_change`, so no rollback is needed.
  bool has_unordered_ = false;        ///< The value holds an unordered container.
  std::uint64_t epoch_ = 0;           ///< Rises with each sync, at least to the group's generation.
  std::uint64_t commit_epoch_ = 0;    ///< The epoch in which `saved_` was made. This and its number identify a commit.
  clock::time_point committed_at_;
  process_group* group_ = nullptr;
  std::function<bool()> change_pending_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/state_base.ipp>
#endif
