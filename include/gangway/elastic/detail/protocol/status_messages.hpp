// The control messages behind `query_status`.
#pragma once

#include <tuple>

#include <gangway/elastic/status.hpp>

namespace gangway::detail::control {

struct status_request {};

struct status_reply {
  job_status status;
  auto fields() { return std::tie(status.resets, status.workers, status.recent_events, status.lost_workers); }
};

}  // namespace gangway::detail::control
