#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/launch/detail/join/join_loop.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::optional<error> join_loop::serve() {
  try {
    while (!try_to_join()) host_.pause_before_retry();
    return std::nullopt;
  } catch (const error& thrown) {
    return host_.explained(thrown);
  }
}

GANGWAY_INLINE bool join_loop::try_to_join() {
  std::string cause = "no driver has registered";
  try {
    addresses_ = discovery_.find_driver(joining_host::connect_timeout);
  } catch (const error& failure) {  // Keeps the last known addresses, where the driver may still be.
    cause = failure.what();
  }
  if (addresses_.empty()) return joined_at_ ? fail_driver_gone("it is no longer registered") : retry_after(cause);

  const route_search search{addresses_, host_.key(), joining_host::connect_timeout};
  if (!search.found().empty()) return run_session(search.found().front());
  if (!joined_at_ && search.failure().code() == errc::unauthorized) throw search.failure();
  // Only a refusal at the address that worked before counts. The driver's other addresses may lead to this host.
  if (joined_at_ && search.was_refused_at(*joined_at_)) return fail_driver_gone(search.failure().what());
  return retry_after(search.failure().what());
}

GANGWAY_INLINE bool join_loop::run_session(const route& to_driver) {
  const join_machine& ended = host_.run_session(to_driver);
  if (const auto& last = ended.final_message()) {
    if (last->failure) throw last->failure->to_error();
    return true;
  }
  const wire_error& cause = *ended.end_cause();
  if (cause.code == errc::invalid_argument) throw cause.to_error();
  if (ended.reply()) joined_at_ = to_driver.address();
  // A duplicate name or node rank is final only on the first join. After a network failure, the driver may still list
  // this host until its heartbeat timeout.
  if (!joined_at_ && cause.code == errc::mismatch) throw cause.to_error();
  return retry_after(cause.message);
}

GANGWAY_INLINE bool join_loop::retry_after(const std::string& cause) {
  host_.check_wait(expects_driver_ && !joined_at_ ? options_.start_timeout : options_.elastic_timeout, cause);
  return false;
}

GANGWAY_INLINE bool join_loop::fail_driver_gone(std::string_view cause) {
  fail(errc::peer_lost, "the driver is gone: {}", cause);
}

}  // namespace gangway::detail::control
