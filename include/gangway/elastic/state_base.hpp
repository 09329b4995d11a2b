#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <numeric>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/detail/state/checkpoint_folder.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {
namespace detail {

/// What the driver adds to a `sync`.
struct sync_options {
  /// Asked in each commit. If any member answers true, that commit ends in `roster_change` on all of them.
  std::function<bool()> change_pending;
  /// The job is known to have committed, so if neither a member nor a checkpoint has a commit, fail: do not start anew.
  bool must_resume = false;
  /// The job may have gone on without these members, so a checkpoint is taken if it is newer than all that they hold.
  bool may_be_behind = false;
};

}  // namespace detail

struct checkpoint_options {
  std::filesystem::path folder;                 ///< One state's alone. If empty, nothing is written or read.
  duration interval = std::chrono::minutes{1};  ///< A commit is written if the last checkpoint is at least this old.
  std::uint32_t version = 0;  ///< Raise it when the saved layout changes; `load` hooks can ask for it.
};

class worker;

/// Thrown by a commit that has succeeded, on all members, to leave the group for the next. It is not a failure, and
/// not a `std::exception`, so that handlers for failures let it through.
struct roster_change {};

/// All of `state<T>` that does not depend on T. Each object is for one thread at a time.
class state_base {
 public:
  state_base(const state_base&) = delete;
  state_base& operator=(const state_base&) = delete;
  virtual ~state_base() = default;

  /// Collective. Keeps a copy of the value, which must be the same on all members. Once this has returned on one
  /// member, every member holds the copy. If it throws a lost peer, the next `sync` may or may not adopt it.
  void commit() { commit(false); }

  /// Collective. Commits, and writes a checkpoint whatever the interval.
  void checkpoint() { commit(true); }

  /// Puts the value back as it was at the last commit. It involves no other member.
  void restore();

  /// Collective, and the first use of each new group, which must live until the next `sync` or `detach`. Sets the
  /// value to the newest commit that any member holds, else to the newest checkpoint, else to rank 0's value.
  void sync(process_group& group) { sync(group, {}); }

  /// Forgets the group. The value and the commit stay.
  void detach();

  /// How many commits have led to the last one, those before a resumed checkpoint included.
  std::uint64_t commits() const { return saved_.number; }

 protected:
  explicit state_base(checkpoint_options checkpoints) : checkpoints_{std::move(checkpoints)} {}

  std::uint32_t version() const { return checkpoints_.version; }

 private:
  friend class worker;
  friend detail::private_access;

  /// What a member tells the others in `sync`.
  struct holding {
    std::uint64_t epoch;
    std::uint64_t made_in;
    std::uint64_t number;
    std::uint64_t bytes;
    std::uint32_t version;
    std::uint16_t held;
    std::uint16_t must_resume;

    /// The epoch outranks the number: a member that missed a regrouping may hold a commit that the job went on without.
    std::tuple<bool, std::uint64_t, std::uint64_t> recency() const { return {held, epoch, number}; }
    bool same_commit(const holding& other) const { return held && made_in == other.made_in && number == other.number; }
  };

  virtual void save(state_writer& out) const = 0;
  virtual void load(state_reader& in) = 0;

  bool keeps_checkpoints() const { return !checkpoints_.folder.empty(); }

  /// Each role has a state of its own, though they may all be declared by one line.
  void keep_checkpoints_below(std::string_view subfolder);

  detail::checkpoint_folder folder() const { return detail::checkpoint_folder{checkpoints_.folder}; }

  void sync(process_group& group, detail::sync_options options);

  void require_current_group() const;

  /// Writes over the only copy, which halves the memory. If a hook throws, this member counts as a newcomer.
  void keep(std::uint64_t number);

  void commit(bool to_disk);

  std::vector<holding> compare(process_group& group, bool must_resume) const;

  /// Gives one member a first commit.
  void begin(process_group& group, bool must_resume);

  void catch_up(process_group& group, std::uint64_t newest_held, std::uint64_t epoch);

  /// Its number, or 0, and the rank that sees it. All look, since hosts need not share the folder.
  std::pair<std::uint64_t, int> newest_checkpoint(process_group& group) const;

  std::uint64_t newest_on_disk() const;

  /// For the last member to hold the commit, when it has no group any more.
  void checkpoint_alone() const;

  void resume(std::uint64_t number);

  /// Each holder serves one who lacks the commit, so holders double in each round and the rest do nothing.
  void spread(process_group& group, std::span<const holding> members, const holding& newest);

  checkpoint_options checkpoints_;
  deadline next_checkpoint_{checkpoints_.interval};
  detail::saved_state saved_;
  bool held_ = false;         ///< `saved_` is a whole commit.
  bool interrupted_ = false;  ///< The last call threw `roster_change`, so the value still equals `saved_`.
  bool has_unordered_ = false;
  std::uint64_t epoch_ = 0;    ///< Rises with each sync, at least to the group's generation.
  std::uint64_t made_in_ = 0;  ///< The epoch in which `saved_` was made. With its number, that identifies it.
  clock::time_point committed_at_;
  process_group* group_ = nullptr;
  std::function<bool()> change_pending_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/state_base.ipp>
#endif
