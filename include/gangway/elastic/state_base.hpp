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
  void restore() {
    if (!held_) detail::fail(errc::invalid_argument, "this state holds no commit to restore");
    state_reader in{saved_.bytes, saved_.version};
    load(in);
    if (in.remaining() > 0) detail::fail(errc::bad_input, "{} bytes more were saved than are loaded", in.remaining());
  }

  /// Collective, and the first use of each new group, which must live until the next `sync` or `detach`. Sets the
  /// value to the newest commit that any member holds, else to the newest checkpoint, else to rank 0's value.
  void sync(process_group& group) { sync(group, {}); }

  /// Forgets the group. The value and the commit stay.
  void detach() {
    group_ = nullptr;
    change_pending_ = nullptr;
  }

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
  void keep_checkpoints_below(std::string_view subfolder) {
    if (keeps_checkpoints()) checkpoints_.folder /= subfolder;
  }

  detail::checkpoint_folder folder() const { return detail::checkpoint_folder{checkpoints_.folder}; }

  void sync(process_group& group, detail::sync_options options) {
    detach();
    const bool untouched = std::exchange(interrupted_, false);
    auto members = compare(group, options.must_resume || saved_.number > 0);
    const auto epoch = std::max(group.generation(), std::ranges::max(members, {}, &holding::epoch).epoch + 1);
    if (std::ranges::none_of(members, &holding::held)) {
      epoch_ = epoch;
      begin(group, std::ranges::any_of(members, &holding::must_resume));
      members = compare(group, false);
    } else if (options.may_be_behind) {
      catch_up(group, std::ranges::max(members, {}, &holding::recency).number, epoch);
      members = compare(group, false);
    }
    const holding newest = std::ranges::max(members, {}, &holding::recency);
    const bool had_it = members[group.rank()].same_commit(newest);
    spread(group, members, newest);
    epoch_ = epoch;
    // Loading reorders an unordered container, so all members must do it if any does.
    if (!had_it || !untouched || has_unordered_) restore();
    group_ = &group;
    change_pending_ = std::move(options.change_pending);
  }

  void require_current_group() const {
    if (group_ == nullptr) detail::fail(errc::invalid_argument, "a state can commit only under a group; sync it first");
    if (const auto failure = group_->failure()) throw error{*failure};
  }

  /// Writes over the only copy, which halves the memory. If a hook throws, this member counts as a newcomer.
  void keep(std::uint64_t number) {
    held_ = false;
    saved_.number = number;
    state_writer out{saved_.bytes};
    save(out);
    has_unordered_ = out.has_unordered_;
    saved_.version = version();
    made_in_ = epoch_;
    held_ = true;
  }

  void commit(bool to_disk) {
    interrupted_ = false;
    require_current_group();
    keep(saved_.number + 1);
    // The greatest of a size and of its complement give the greatest and the least in one exchange.
    const std::uint64_t size = saved_.bytes.size();
    std::array<std::uint64_t, 3> votes{change_pending_ && change_pending_(), size, ~size};
    group_->allreduce(votes, gangway::max);
    const bool change = votes[0] != 0;
    if (votes[1] != ~votes[2]) {
      const error unequal{errc::mismatch, fmt::format("a state must be the same on all members, but its size ranges "
                                                      "from {} to {} bytes",
                                                      ~votes[2], votes[1])};
      group_->revoke(unequal);
      throw error{unequal};
    }
    if (keeps_checkpoints() && (to_disk || change || next_checkpoint_.passed())) {
      // All have agreed to this commit, so it is worth writing even if the group fails or disbands meanwhile.
      if (group_->rank() == 0) folder().write(saved_);
      next_checkpoint_ = checkpoints_.interval;
    }
    committed_at_ = clock::now();
    interrupted_ = change;
    if (change) throw roster_change{};
  }

  std::vector<holding> compare(process_group& group, bool must_resume) const {
    const std::array mine{
        holding{epoch_, made_in_, saved_.number, saved_.bytes.size(), saved_.version, held_, must_resume}};
    std::vector<holding> members(group.size());
    group.allgather(mine, members);
    return members;
  }

  /// Gives one member a first commit.
  void begin(process_group& group, bool must_resume) {
    try {
      const auto [number, rank] = newest_checkpoint(group);
      if (number == 0 && must_resume) {
        detail::fail(errc::job_failed, "the state is lost: no member that held a commit is left, and no checkpoint");
      }
      if (group.rank() == 0 && keeps_checkpoints()) folder().prepare();
      if (group.rank() == rank) number == 0 ? keep(0) : resume(number);
    } catch (const error& cause) {
      group.revoke(cause);
      throw;
    }
  }

  void catch_up(process_group& group, std::uint64_t newest_held, std::uint64_t epoch) {
    try {
      const auto [number, rank] = newest_checkpoint(group);
      if (number <= newest_held || rank != group.rank()) return;
      epoch_ = epoch;
      resume(number);
    } catch (const error& cause) {
      group.revoke(cause);
      throw;
    }
  }

  /// Its number, or 0, and the rank that sees it. All look, since hosts need not share the folder.
  std::pair<std::uint64_t, int> newest_checkpoint(process_group& group) const {
    std::vector<std::uint64_t> newest(group.size());
    group.allgather(std::array{newest_on_disk()}, newest);
    const auto best = std::ranges::max_element(newest);
    return {*best, static_cast<int>(best - newest.begin())};
  }

  std::uint64_t newest_on_disk() const {
    const auto numbers = keeps_checkpoints() ? folder().numbers() : std::set<std::uint64_t>{};
    return numbers.empty() ? 0 : *numbers.rbegin();
  }

  /// For the last member to hold the commit, when it has no group any more.
  void checkpoint_alone() const {
    if (held_ && keeps_checkpoints() && newest_on_disk() < saved_.number) folder().write(saved_);
  }

  void resume(std::uint64_t number) {
    saved_ = folder().read(number);
    made_in_ = epoch_;
    const std::string file = folder().file_of(number);
    if (saved_.version > version()) {
      detail::fail(errc::unsupported, "{} holds version {} of the state, and this program knows only up to {}", file,
                   saved_.version, version());
    }
    try {
      held_ = true;
      restore();
    } catch (const std::exception& cause) {
      held_ = false;
      detail::fail(errc::bad_input, "{} does not fit this program's state: {}", file, cause.what());
    }
  }

  /// Each holder serves one who lacks the commit, so holders double in each round and the rest do nothing.
  void spread(process_group& group, std::span<const holding> members, const holding& newest) {
    std::vector<int> order(members.size());
    std::iota(order.begin(), order.end(), 0);
    const auto lacks = [&](int rank) { return !members[rank].same_commit(newest); };
    std::ranges::sort(order, {}, [&](int rank) { return std::pair{lacks(rank), rank}; });
    const auto lacking = static_cast<std::size_t>(std::ranges::count_if(order, lacks));
    const std::size_t mine = std::ranges::find(order, group.rank()) - order.begin();
    for (std::size_t holders = order.size() - lacking; holders < order.size(); holders *= 2) {
      if (mine < holders && mine + holders < order.size()) {
        group.send(order[mine + holders], saved_.bytes, 0);
      } else if (mine >= holders && mine < 2 * holders) {
        // Into new memory: if the sender is lost half way, our older commit may be the newest left.
        detail::saved_state received{newest.number, newest.version, std::vector<std::byte>(newest.bytes)};
        group.receive(order[mine - holders], received.bytes, 0);
        saved_ = std::move(received);
        held_ = true;
        made_in_ = newest.made_in;
        epoch_ = newest.epoch;
      }
    }
  }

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
