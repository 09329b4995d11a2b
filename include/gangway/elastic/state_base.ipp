#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/state/checkpoint_folder.hpp>
#include <gangway/elastic/state_base.hpp>

namespace gangway {

/// What each member tells the others about its commit in `sync`.
struct state_base::commit_summary {
  std::uint64_t epoch;
  std::uint64_t commit_epoch;
  std::uint64_t number;
  std::uint64_t bytes;
  std::uint32_t version;
  std::uint16_t has_commit;
  std::uint16_t must_resume;

  /// The epoch ranks above the number: a member that missed a regrouping may hold a commit that the job has abandoned.
  std::tuple<bool, std::uint64_t, std::uint64_t> recency() const { return {has_commit, epoch, number}; }

  bool same_commit(const commit_summary& other) const {
    return has_commit && commit_epoch == other.commit_epoch && number == other.number;
  }
};

GANGWAY_INLINE state_base::state_base() : state_base{checkpoint_options{}} {}

GANGWAY_INLINE state_base::state_base(checkpoint_options checkpoints)
    : checkpoints_{std::move(checkpoints)}, next_checkpoint_{checkpoints_.interval} {}

GANGWAY_INLINE state_base::~state_base() = default;

GANGWAY_INLINE void state_base::commit(bool force_checkpoint) {
  value_equals_commit_ = false;
  require_usable_group();
  save_commit(number_ + 1);
  // The maximum of a size and of its complement give the largest and the smallest size in one allreduce.
  const std::uint64_t size = saved_.bytes.size();
  std::array<std::uint64_t, 3> votes{change_pending_ && change_pending_(), size, ~size};
  group_->allreduce(votes, gangway::max);
  const bool change = votes[0] != 0;
  if (votes[1] != ~votes[2]) {
    const error unequal{errc::mismatch,
                        fmt::format("a state must be the same on all members, but its size ranges from {} to {} bytes",
                                    ~votes[2], votes[1])};
    group_->revoke(unequal);
    throw error{unequal};
  }
  if (keeps_checkpoints() && (force_checkpoint || change || next_checkpoint_.passed())) {
    // Every member has agreed to this commit, so it is worth writing even if the group fails or ends meanwhile.
    if (group_->rank() == 0) detail::checkpoint_folder{checkpoints_, signature()}.write(saved_, {.number = number_});
    next_checkpoint_ = checkpoints_.interval;
  }
  committed_at_ = clock::now();
  value_equals_commit_ = change;
  if (change) throw roster_change{};
}

GANGWAY_INLINE void state_base::require_usable_group() const {
  if (group_ == nullptr) {
    detail::fail(errc::invalid_argument,
                 "cannot commit a state that has no group; commit inside worker.elastic(), or call sync() first");
  }
  if (const auto failure = group_->failure()) throw error{*failure};
}

GANGWAY_INLINE void state_base::save_commit(std::uint64_t number) {
  has_commit_ = false;
  number_ = number;
  detail::save_value(saved_, version(), [&](state_writer& out) { save(out); });
  has_unordered_ = saved_.has_unordered;
  commit_epoch_ = epoch_;
  has_commit_ = true;
}

GANGWAY_INLINE void state_base::restore() {
  if (!has_commit_) detail::fail(errc::invalid_argument, "cannot restore a state that holds no commit");
  state_reader in{saved_.bytes, saved_.version};
  load(in);
  if (in.remaining() > 0) {
    detail::fail(errc::bad_input,
                 "cannot deserialize state: load() left {} bytes unread; do save() and load() list the same fields?",
                 in.remaining());
  }
}

GANGWAY_INLINE void state_base::require_same_version(const state_reader& in) const {
  if (in.version() == version()) return;
  detail::fail(errc::unsupported, "reading version {} of a state as version {} needs a load hook in its outermost type",
               in.version(), version());
}

GANGWAY_INLINE void state_base::detach() {
  group_ = nullptr;
  change_pending_ = nullptr;
}

GANGWAY_INLINE void state_base::sync(process_group& group) { sync(group, {}); }

GANGWAY_INLINE void state_base::sync(process_group& group, detail::sync_options options) {
  detach();
  const bool unmodified = std::exchange(value_equals_commit_, false);
  auto members = exchange_summaries(group, options.must_resume || number_ > 0);
  const auto newest_summary = [&] { return std::ranges::max(members, {}, &commit_summary::recency); };
  std::uint64_t epoch = group.generation();
  bool must_resume = false;
  for (const commit_summary& member : members) {
    epoch = std::max(epoch, member.epoch + 1);
    must_resume |= member.must_resume != 0;
  }
  if (!newest_summary().has_commit) {
    epoch_ = epoch;
    create_first_commit(group, must_resume);
    members = exchange_summaries(group, false);
  } else if (options.may_be_behind) {
    load_checkpoint_if_newer(group, newest_summary().number, epoch);
    members = exchange_summaries(group, false);
  }
  const commit_summary newest = newest_summary();
  const bool had_newest = members[group.rank()].same_commit(newest);
  replicate(group, members, newest);
  epoch_ = epoch;
  // Loading reorders an unordered container, so if any member loads, all must.
  if (!had_newest || !unmodified || has_unordered_) restore();
  group_ = &group;
  change_pending_ = std::move(options.change_pending);
}

GANGWAY_INLINE std::vector<state_base::commit_summary> state_base::exchange_summaries(process_group& group,
                                                                                      bool must_resume) const {
  const std::array mine{
      commit_summary{epoch_, commit_epoch_, number_, saved_.bytes.size(), saved_.version, has_commit_, must_resume}};
  std::vector<commit_summary> members(group.size());
  group.allgather(mine, members);
  return members;
}

GANGWAY_INLINE void state_base::create_first_commit(process_group& group, bool must_resume) {
  try {
    const auto [number, rank] = find_newest_checkpoint(group);
    if (number == 0 && must_resume) {
      detail::fail(errc::job_failed,
                   "the state is lost: every member that held a commit is gone, and there is no checkpoint");
    }
    if (group.rank() == 0 && keeps_checkpoints()) detail::checkpoint_folder{checkpoints_, signature()}.prepare();
    if (group.rank() == rank) number == 0 ? save_commit(0) : load_checkpoint(number);
  } catch (const error& cause) {
    group.revoke(cause);
    throw;
  }
}

GANGWAY_INLINE void state_base::load_checkpoint_if_newer(process_group& group, std::uint64_t newest_commit,
                                                         std::uint64_t epoch) {
  try {
    const auto [number, rank] = find_newest_checkpoint(group);
    if (number <= newest_commit || rank != group.rank()) return;
    epoch_ = epoch;
    load_checkpoint(number);
  } catch (const error& cause) {
    group.revoke(cause);
    throw;
  }
}

GANGWAY_INLINE void state_base::replicate(process_group& group, std::span<const commit_summary> members,
                                          const commit_summary& newest) {
  std::vector<int> order;  // First the ranks that hold the commit, then those that lack it.
  const auto append_ranks = [&](bool holding) {
    for (int rank = 0; rank < group.size(); ++rank) {
      if (members[rank].same_commit(newest) == holding) order.push_back(rank);
    }
  };
  append_ranks(true);
  std::size_t holders = order.size();
  append_ranks(false);
  const std::size_t mine = std::ranges::find(order, group.rank()) - order.begin();
  for (; holders < order.size(); holders *= 2) {
    if (mine < holders && mine + holders < order.size()) {
      group.send(order[mine + holders], saved_.bytes, 0);
    } else if (mine >= holders && mine < 2 * holders) {
      // Receive into new memory: if the sender is lost half way, this member's older commit may be the newest left.
      detail::saved_state received{.version = newest.version, .bytes = std::vector<std::byte>(newest.bytes)};
      group.receive(order[mine - holders], received.bytes, 0);
      saved_ = std::move(received);
      number_ = newest.number;
      has_commit_ = true;
      commit_epoch_ = newest.commit_epoch;
      epoch_ = newest.epoch;
    }
  }
}

GANGWAY_INLINE void state_base::use_checkpoint_subfolder(std::string_view name) {
  if (keeps_checkpoints()) checkpoints_.folder /= name;
}

GANGWAY_INLINE std::pair<std::uint64_t, int> state_base::find_newest_checkpoint(process_group& group) const {
  std::vector<std::uint64_t> newest(group.size());
  group.allgather(std::array{newest_local_checkpoint()}, newest);
  const auto best = std::ranges::max_element(newest);
  return {*best, static_cast<int>(best - newest.begin())};
}

GANGWAY_INLINE std::uint64_t state_base::newest_local_checkpoint() const {
  if (!keeps_checkpoints()) return 0;
  const auto newest = detail::checkpoint_folder{checkpoints_, signature()}.newest();
  return newest ? newest->rank.number : 0;
}

GANGWAY_INLINE void state_base::load_checkpoint(std::uint64_t number) {
  const detail::checkpoint_folder folder{checkpoints_, signature()};
  saved_ = folder.resume(*folder.newest(), [&](state_reader& in) { load(in); }, [&](state_writer& out) { save(out); });
  number_ = number;
  commit_epoch_ = epoch_;
  has_commit_ = true;
}

GANGWAY_INLINE void state_base::checkpoint_without_group() const {
  if (has_commit_ && keeps_checkpoints() && newest_local_checkpoint() < number_) {
    detail::checkpoint_folder{checkpoints_, signature()}.write(saved_, {.number = number_});
  }
}

}  // namespace gangway
