#pragma once

#include <gangway/group/detail/p2p/frame.hpp>
#include <gangway/lookup/detail/rpc/remote_lookup.hpp>

namespace gangway::detail {

GANGWAY_INLINE remote_lookup::remote_lookup(process_group& group, const loaded_table& table, std::size_t ids_per_round)
    : routes_{table.routes},
      server_{std::make_shared<slice_server>(
          group.split(0), table.own,
          question_format{routes_.largest_offset(), table.own->layout().partitions, table.ids.size()})},
      most_in_round_{std::clamp<std::size_t>(ids_per_round, 1, question_format::most_ids)} {
  communicator_of(group).lodge(server_);
}

GANGWAY_INLINE remote_lookup::asker::asker(const router& routes, slice_server& server, int tag)
    : rounds{{{routes, server, tag}, {routes, server, tag + 1}}} {}

GANGWAY_INLINE remote_lookup::loan::~loan() {
  // After a bad ID, the round before it is still under way.
  for (question_round& each : lent.rounds) each.settle();
  lender.server_->hand_over();
  const std::scoped_lock lock{lender.mutex_};
  lent.taken = false;
}

GANGWAY_INLINE remote_lookup::asker& remote_lookup::take_asker() {
  const std::scoped_lock lock{mutex_};
  const auto idle = std::ranges::find(askers_, false, &asker::taken);
  const int next_tag = question_format::tag + 1 + 2 * static_cast<int>(askers_.size());
  asker& found = idle != askers_.end() ? *idle : askers_.emplace_back(routes_, *server_, next_tag);
  found.taken = true;
  return found;
}

GANGWAY_INLINE std::size_t remote_lookup::round_size(question asked) const {
  const question_format& format = server_->format();
  const std::size_t width = std::max(format.offset_width, format.answer_width(asked));
  return std::min(most_in_round_, routes_.slices().size() * (eager_limit * 7 / 8 / width));
}

}  // namespace gangway::detail
