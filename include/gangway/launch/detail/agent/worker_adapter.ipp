#pragma once

#include <utility>

#include <gangway/launch/detail/agent/worker_adapter.hpp>
#include <gangway/launch/detail/agent/worker_environment.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::vector<int> worker_adapter::prepare(const start_worker& order, const std::string& job,
                                                        command& program) {
  if (auto ranks = order.ranks) {
    if (ranks->address.empty()) ranks->address = ranks->master_address = loopback_address();
    add_rank_variables(program, *ranks, order.role, job);
  }
  return {};
}

GANGWAY_INLINE worker_printed worker_adapter::on_output(worker_id id, bool is_error, std::string_view bytes) {
  return {id, is_error, unfinished(id, is_error).append(bytes)};
}

GANGWAY_INLINE std::vector<worker_printed> worker_adapter::finish(worker_id id) {
  std::vector<worker_printed> ends;
  for (const bool is_error : {false, true}) {
    if (std::string line = unfinished(id, is_error).flush(); !line.empty())
      ends.push_back({id, is_error, std::move(line)});
  }
  unfinished_.erase(id);
  return ends;
}

}  // namespace gangway::detail::control
