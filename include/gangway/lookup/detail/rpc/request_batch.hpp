#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <gangway/lookup/detail/rpc/slice_server.hpp>
#include <gangway/lookup/detail/table/router.hpp>

namespace gangway::detail {

/// Some IDs on their way: sorted by the member that holds them, sent, and put back in the order asked. Each has a
/// *slot*, at which its offset lies among the offsets and its answer among the answers. The memory is kept for the
/// next.
class question_round {
 public:
  /// No other round of this member has the same `answer_tag`.
  question_round(const router& routes, slice_server& server, int answer_tag)
      : routes_{routes}, server_{server}, answer_tag_{answer_tag}, runs_(routes.slices().size()) {}

  /// Sends the questions, and meanwhile answers those about the slices on this host. Throws if an ID does not exist.
  void ask(question asked, std::span<const std::int64_t> ids) {
    answer_width_ = server_.format().answer_width(asked);
    sort(ids);
    for (std::size_t rank = 0; rank < runs_.size(); ++rank) {
      if (runs_[rank].size > 0 && !routes_.slices()[rank]) send(asked, static_cast<int>(rank));
    }
    for (std::size_t rank = 0; rank < runs_.size(); ++rank) {
      const run& own = runs_[rank];
      if (const auto& slice = routes_.slices()[rank]) {
        slice->answer(asked, offsets().from(own.begin), answers().from(own.begin), own.size, {});
      }
    }
  }

  /// Returns once nothing is under way, which the timeout bounds. Gives the group's failure if a call met it.
  std::optional<error> settle() {
    const deadline until{server_.timeout()};
    std::optional<error> failure;
    for (std::size_t i = 0; i < under_way_; ++i) {
      exchange& with = exchanges_[i];
      if (!server_.serve_until_done(with.answer, until) || !with.question.wait(until)) blame(with.rank);
      if (!failure) failure = with.answer.failure();
    }
    under_way_ = 0;
    return failure;
  }

  /// `results` has the size of the IDs that were asked.
  template <class Result>
  void collect(std::span<Result> results) {
    if (const auto failure = settle()) throw error{*failure};
    const packed_numbers sorted = answers();
    const std::uint32_t* const slots = slots_.data();
    for (std::size_t i = 0; i < results.size(); ++i) results[i] = static_cast<Result>(sorted[slots[i]]);
  }

 private:
  /// Unused slots before each member's: for the header of its question, and the slack of the run before.
  static constexpr std::uint32_t gap = sizeof(question_header) + packed_numbers::slack;

  /// The slots of one member's IDs.
  struct run {
    std::uint32_t begin = 0, size = 0;
  };

  struct exchange {
    explicit exchange(const process_group& channel) : question{channel}, answer{channel} {}
    reusable_call question, answer;
    int rank = 0;
  };

  packed_numbers offsets() { return {offsets_.data(), server_.format().offset_width}; }
  packed_numbers answers() { return {answers_.data(), answer_width_}; }

  template <class T>
  static void make_room(std::vector<T>& buffer, std::size_t size) {
    if (buffer.size() < size) buffer.resize(size);
  }

  void sort(std::span<const std::int64_t> ids) {
    const std::size_t slot_count = ids.size() + (runs_.size() + 1) * gap;
    make_room(ranges_, ids.size());
    make_room(slots_, ids.size());
    make_room(offsets_, slot_count * server_.format().offset_width);
    make_room(answers_, slot_count * answer_width_);
    const std::span ranges{ranges_.data(), ids.size()};
    routes_.index().find(ids, ranges);

    // A loop that both advanced the runs and wrote where they point would take twice as long as these two.
    const auto ways = routes_.routes();
    const std::span runs{runs_};
    const std::span slots{slots_};
    std::ranges::fill(runs, run{});
    for (std::size_t i = 0; i < ids.size(); ++i) slots[i] = runs[ways[ranges[i]].rank].size++;
    std::uint32_t next = gap;
    for (run& each : runs) each.begin = std::exchange(next, next + each.size + gap);

    const packed_numbers sorted = offsets();
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const router::route way = ways[ranges[i]];
      const std::uint32_t slot = slots[i] += runs[way.rank].begin;
      sorted.set(slot, ids[i] + way.to_offset);
    }
  }

  void send(question asked, int rank) {
    const run& theirs = runs_[rank];
    const question_header header{answer_tag_, asked};
    const auto body = offsets().from(theirs.begin).bytes(theirs.size);
    const std::span message{body.data() - sizeof header, sizeof header + body.size()};
    std::memcpy(message.data(), &header, sizeof header);

    if (under_way_ == exchanges_.size()) exchanges_.emplace_back(server_.channel());
    exchange& with = exchanges_[under_way_++];
    with.rank = rank;
    with.answer.receive(rank, answers().from(theirs.begin).bytes(theirs.size), answer_tag_);
    with.question.send(rank, message, question_format::tag);
  }

  /// Revokes the group, which ends every call.
  void blame(int rank) {
    process_group& channel = server_.channel();
    const int culprit = channel.roster()[rank].world_rank;
    const double seconds = in_seconds(server_.timeout());
    channel.revoke(
        {errc::timed_out, fmt::format("rank {} did not answer a lookup in {:.3g} s", culprit, seconds), culprit});
  }

  const router& routes_;
  slice_server& server_;
  int answer_tag_;
  std::size_t answer_width_ = 1;

  std::vector<std::uint32_t> ranges_, slots_;  ///< For each ID.
  std::vector<run> runs_;                      ///< By rank.
  std::vector<std::byte> offsets_, answers_;
  std::deque<exchange> exchanges_;
  std::size_t under_way_ = 0;  ///< How many of those.
};

}  // namespace gangway::detail
