#pragma once

#include <gangway/lookup/detail/rpc/request_batch.hpp>

namespace gangway::detail {

GANGWAY_INLINE question_round::question_round(const router& routes, slice_server& server, int answer_tag)
    : routes_{routes}, server_{server}, answer_tag_{answer_tag}, runs_(routes.slices().size()) {}

GANGWAY_INLINE void question_round::ask(question asked, std::span<const std::int64_t> ids) {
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

GANGWAY_INLINE std::optional<error> question_round::settle() {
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

GANGWAY_INLINE void question_round::sort(std::span<const std::int64_t> ids) {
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

GANGWAY_INLINE void question_round::send(question asked, int rank) {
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

GANGWAY_INLINE void question_round::blame(int rank) {
  process_group& channel = server_.channel();
  const int culprit = channel.roster()[rank].world_rank;
  const double seconds = in_seconds(server_.timeout());
  channel.revoke(
      {errc::timed_out, fmt::format("rank {} did not answer a lookup in {:.3g} s", culprit, seconds), culprit});
}

}  // namespace gangway::detail
