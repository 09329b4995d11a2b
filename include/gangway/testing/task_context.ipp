#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/testing/task_context.hpp>

namespace gangway::detail {

GANGWAY_INLINE task_welcome::task_welcome(wire_reader fields)
    : config{tf_config::from_json(fields.take_text())},
      key{std::string{fields.take_text()}},
      store_port{fields.take<std::uint16_t>()},
      timeout{fields.take<duration>()},
      restarts{fields.take<int>()} {}

}  // namespace gangway::detail

namespace gangway::testing {

GANGWAY_INLINE std::uint16_t task_context::port() const {
  const std::string& address = config().cluster.task_address(id());
  return static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
}

GANGWAY_INLINE store::tcp& task_context::store() {
  if (!store_) store_.emplace("127.0.0.1", welcome_.store_port, welcome_.key, welcome_.timeout);
  return *store_;
}

GANGWAY_INLINE void task_context::barrier(const std::vector<std::string>& roles, std::optional<deadline> until) {
  meet(roles, until.value_or(welcome_.timeout));
}

GANGWAY_INLINE bool task_context::wait_for_stop(deadline until) {
  link_.await(detail::task_control::quit, until);
  return stop_token().stop_requested();
}

GANGWAY_INLINE task_context::task_context(detail::test_link& link, const detail::task_welcome& welcome,
                                          std::string argument)
    : link_{link}, welcome_{welcome}, argument_{std::move(argument)} {}

GANGWAY_INLINE task_context::place task_context::meet(const std::vector<std::string>& roles, deadline until) {
  for (const auto& role : roles) config().cluster.num_tasks(role);  // Refuses an unknown one.
  link_.send(detail::task_control::arrive, fmt::to_string(fmt::join(roles, " ")), until.remaining());
  // The test answers at the deadline, saying who is missing.
  const auto answer = link_.await(detail::task_control::release, until.remaining() + welcome_.timeout);
  if (!answer) detail::fail(errc::revoked, "the cluster stopped during a barrier");
  detail::wire_reader fields{*answer};
  if (const auto problem = fields.take_text(); !problem.empty()) detail::fail(fields.take<errc>(), "{}", problem);
  return {fields.take<int>(), fields.take<int>(), fields.take<std::uint64_t>()};
}

}  // namespace gangway::testing
