#pragma once

#include <gangway/group/detail/api/group_access.hpp>
#include <gangway/group/detail/p2p/frame.hpp>
#include <gangway/lookup/detail/rpc/remote_lookup.hpp>
#include <gangway/lookup/lookup_options.hpp>

namespace gangway::detail {

GANGWAY_INLINE remote_lookup::remote_lookup(process_group& group, const loaded_table& table, std::size_t ids_per_round)
    : routes_{table.routes},
      server_{std::make_shared<slice_server>(
          group.split(0), table.own,
          request_format{routes_.largest_offset(), table.own->layout().partitions, table.ids.size()})},
      max_batch_size_{std::clamp<std::size_t>(ids_per_round, 1, max_ids_per_round)} {
  add_background_service(group, server_);
}

GANGWAY_INLINE remote_lookup::client::client(const router& routes, slice_server& server, int tag)
    : batches{{{routes, server, tag}, {routes, server, tag + 1}}} {}

GANGWAY_INLINE remote_lookup::client_guard::~client_guard() {
  // If an invalid ID threw, the previous batch is still in flight.
  for (request_batch& each : acquired.batches) each.wait_for_replies();
  owner.server_->wake_progress_thread();
  const std::scoped_lock lock{owner.mutex_};
  acquired.in_use = false;
}

GANGWAY_INLINE remote_lookup::client& remote_lookup::acquire_client() {
  const std::scoped_lock lock{mutex_};
  const auto idle = std::ranges::find(clients_, false, &client::in_use);
  const int next_tag = request_format::tag + 1 + 2 * static_cast<int>(clients_.size());
  client& found = idle != clients_.end() ? *idle : clients_.emplace_back(routes_, *server_, next_tag);
  found.in_use = true;
  return found;
}

GANGWAY_INLINE std::size_t remote_lookup::batch_size(request_kind kind) const {
  const request_format& format = server_->format();
  const std::size_t width = std::max(format.offset_width, format.reply_width(kind));
  return std::min(max_batch_size_, routes_.slices().size() * (eager_limit * 7 / 8 / width));
}

}  // namespace gangway::detail
