#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/state_base.hpp>

namespace gangway {

GANGWAY_INLINE void state_base::restore() {
  if (!held_) detail::fail(errc::invalid_argument, "this state holds no commit to restore");
  state_reader in{saved_.bytes, saved_.version};
  load(in);
  if (in.remaining() > 0) detail::fail(errc::bad_input, "{} bytes more were saved than are loaded", in.remaining());
}

GANGWAY_INLINE void state_base::detach() {
  group_ = nullptr;
  change_pending_ = nullptr;
}

GANGWAY_INLINE void state_base::keep_checkpoints_below(std::string_view subfolder) {
  if (keeps_checkpoints()) checkpoints_.folder /= subfolder;
}

GANGWAY_INLINE void state_base::sync(process_group& group, detail::sync_options options) {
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

GANGWAY_INLINE void state_base::require_current_group() const {
  if (group_ == nullptr) detail::fail(errc::invalid_argument, "a state can commit only under a group; sync it first");
  if (const auto failure = group_->failure()) throw error{*failure};
}

GANGWAY_INLINE void state_base::keep(std::uint64_t number) {
  held_ = false;
  saved_.number = number;
  state_writer out{saved_.bytes};
  save(out);
  has_unordered_ = out.has_unordered_;
  saved_.version = version();
  made_in_ = epoch_;
  held_ = true;
}

GANGWAY_INLINE void state_base::commit(bool to_disk) {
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

GANGWAY_INLINE std::vector<state_base::holding> state_base::compare(process_group& group, bool must_resume) const {
  const std::array mine{
      holding{epoch_, made_in_, saved_.number, saved_.bytes.size(), saved_.version, held_, must_resume}};
  std::vector<holding> members(group.size());
  group.allgather(mine, members);
  return members;
}

GANGWAY_INLINE void state_base::begin(process_group& group, bool must_resume) {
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

GANGWAY_INLINE void state_base::catch_up(process_group& group, std::uint64_t newest_held, std::uint64_t epoch) {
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

GANGWAY_INLINE std::pair<std::uint64_t, int> state_base::newest_checkpoint(process_group& group) const {
  std::vector<std::uint64_t> newest(group.size());
  group.allgather(std::array{newest_on_disk()}, newest);
  const auto best = std::ranges::max_element(newest);
  return {*best, static_cast<int>(best - newest.begin())};
}

GANGWAY_INLINE std::uint64_t state_base::newest_on_disk() const {
  const auto numbers = keeps_checkpoints() ? folder().numbers() : std::set<std::uint64_t>{};
  return numbers.empty() ? 0 : *numbers.rbegin();
}

GANGWAY_INLINE void state_base::checkpoint_alone() const {
  if (held_ && keeps_checkpoints() && newest_on_disk() < saved_.number) folder().write(saved_);
}

GANGWAY_INLINE void state_base::resume(std::uint64_t number) {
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

GANGWAY_INLINE void state_base::spread(process_group& group, std::span<const holding> members, const holding& newest) {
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

}  // namespace gangway
