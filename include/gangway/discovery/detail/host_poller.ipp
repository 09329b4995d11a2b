#pragma once

#include <fmt/format.h>

#include <gangway/discovery/detail/host_poller.hpp>

namespace gangway::detail {

GANGWAY_INLINE const host_list& host_poller::poll(deadline until, const std::stop_token& cancel) {
  try {
    host_list found = policy_.discover(until, cancel);
    check_hosts(found);
    const auto now = clock::now();
    hosts_ = debouncer_.update(found, !policy_.may_be_incomplete(), now - std::exchange(last_poll_, now));
    failure_.reset();
  } catch (const error& thrown) {
    failure_ = thrown;
  } catch (const std::exception& thrown) {
    failure_ = error{errc::bad_input, fmt::format("discovery failed: {}", thrown.what())};
  }
  if (failure_) debouncer_.interrupt();
  if (!hosts_) throw error{*failure_};
  return *hosts_;
}

}  // namespace gangway::detail
