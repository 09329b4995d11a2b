#pragma once

#include <fmt/format.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/testing/detail/test_connection.hpp>
#include <gangway/testing/task_context.hpp>

namespace gangway::testing {

GANGWAY_INLINE task_context::task_context(detail::test_connection& test, const detail::task_settings& settings,
                                          std::string argument)
    : test_{test}, settings_{settings}, argument_{std::move(argument)} {}

GANGWAY_INLINE const tf_config& task_context::config() const { return settings_.config; }

GANGWAY_INLINE int task_context::restarts() const { return settings_.restarts; }

GANGWAY_INLINE std::uint16_t task_context::port() const {
  const std::string& address = config().cluster.task_address(id());
  return static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
}

GANGWAY_INLINE store::tcp& task_context::store() {
  if (!store_) store_.emplace("127.0.0.1", settings_.store_port, settings_.key, settings_.timeout);
  return *store_;
}

GANGWAY_INLINE void task_context::barrier(const std::vector<std::string>& roles, std::optional<deadline> until) {
  enter_barrier(roles, until.value_or(settings_.timeout));
}

GANGWAY_INLINE process_group task_context::form_group(any_transport transport, const std::vector<std::string>& roles,
                                                      const std::optional<group_options>& options) {
  const duration timeout = settings_.timeout;
  const barrier_result place = enter_barrier(roles, timeout);
  const membership self{.rank = place.rank,
                        .size = place.size,
                        .job = fmt::format("test-cluster-{}", settings_.store_port),
                        .generation = place.generation,
                        .secret = settings_.key,
                        .options = options.value_or(group_options{
                            .call_timeout = timeout, .heartbeat_timeout = timeout, .join_timeout = timeout}),
                        .cancel = stop_token()};
  return gangway::form_group(transport, self, store());
}

GANGWAY_INLINE std::stop_token task_context::stop_token() const { return test_.stop_token(); }

GANGWAY_INLINE bool task_context::wait_for_stop(deadline until) {
  test_.await<detail::to_task::quit>(until);  // `quit` is never queued: it requests the stop that ends this wait.
  return stop_token().stop_requested();
}

GANGWAY_INLINE task_context::barrier_result task_context::enter_barrier(const std::vector<std::string>& roles,
                                                                        deadline until) {
  for (const auto& role : roles) config().cluster.num_tasks(role);  // Throws for an unknown role.
  test_.send(detail::to_test::barrier_request{roles, until.remaining()});
  // The test enforces the deadline, and its reply then names the missing tasks.
  const auto reply = test_.await<detail::to_task::barrier_reply>(until.remaining() + settings_.timeout);
  if (!reply) detail::fail(errc::revoked, "the cluster stopped during a barrier");
  if (reply->error_code) detail::fail(*reply->error_code, "{}", reply->error_message);
  return {reply->rank, reply->size, reply->generation};
}

}  // namespace gangway::testing
