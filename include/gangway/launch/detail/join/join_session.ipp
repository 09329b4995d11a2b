#pragma once

#include <csignal>
#include <utility>
#include <variant>

#include <asio/post.hpp>
#include <fcntl.h>
#include <fmt/format.h>

#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/detail/join/join_session.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE join_session::join_session(route to_driver, secret key, join_request request, agent_starter start_agent,
                                          duration connect_timeout, const replaceable_driver* replaceable)
    : route_{std::move(to_driver)},
      key_{std::move(key)},
      replaceable_{replaceable},
      agents_{context_, std::move(start_agent),
              [this](agent_id id, const std::string& how) { report(agent_ended{id, how}); }},
      client_{context_, route_.address(), key_, std::move(request), connect_timeout, [this] {
                asio::post(context_, std::function<void()>{[this] { execute_orders(); }});
              }} {}

GANGWAY_INLINE const join_machine& join_session::run(int leave, const std::atomic<int>& leave_signal, int quit) {
  when_readable(leave, [this, &leave_signal] {
    if (leave_signal != SIGTERM) report(signal_worker{.signal = leave_signal});
    report(leaving{});
  });
  when_readable(quit, [this] { disconnect({errc::revoked, "this host was stopped by a signal"}); });
  client_.flush();
  if (replaceable_ == nullptr) {
    context_.run();
    agents_.wait();
    return client_.machine;
  }
  agents_.adopt(std::exchange(replaceable_->agents, {}));
  const std::stop_callback stop{replaceable_->superseded, [this] { context_.stop(); }};
  context_.run();
  suspended_.clear();
  replaceable_->agents = agents_.release();
  return client_.machine;
}

GANGWAY_INLINE void join_session::suspend_during(const std::function<void()>& while_suspended) {
  const auto request = [this](pause_reason pause) {
    asio::post(context_,
               std::function<void()>{[this, pause] { client_.step([&] { client_.machine.request(pause); }); }});
  };
  request(pause_reason::suspended);
  wait_for_any({suspended_.get()}, std::chrono::seconds{2});
  while_suspended();
  request(pause_reason::none);
}

GANGWAY_INLINE void join_session::when_readable(int file, std::function<void()> action) {
  auto& watched = watched_.emplace_back(context_, ::fcntl(file, F_DUPFD_CLOEXEC, 0));
  watched.async_wait(asio::posix::descriptor_base::wait_read, [action = std::move(action)](std::error_code cancelled) {
    if (!cancelled) action();
  });
}

GANGWAY_INLINE void join_session::report(message what) {
  client_.step([&] { client_.machine.report(std::move(what)); });
}

GANGWAY_INLINE void join_session::disconnect(wire_error cause) {
  client_.step([&] { client_.machine.disconnected(std::move(cause)); });
}

GANGWAY_INLINE void join_session::execute_orders() {
  client_.machine.is_suspended() ? suspended_.notify() : suspended_.clear();
  if (client_.machine.end_cause()) {
    if (replaceable_ != nullptr) return context_.stop();
    watched_.clear();
    return agents_.stop_all();
  }
  if (replaceable_ != nullptr && client_.machine.reply() && !std::exchange(is_admitted_, true)) {
    replaceable_->on_admitted(client_.machine.config().value());
  }
  for (const auto& order : client_.machine.take_orders()) {
    std::visit([this](const auto& each) { this->execute(each); }, order);
  }
}

GANGWAY_INLINE void join_session::execute(const start_agent& order) {
  try {
    const join_reply& reply = client_.machine.reply().value();
    agents_.start({order.host, order.agent, reply.addresses, key_, order.configured, true, reply.workers,
                   replaceable_ != nullptr ? replaceable_->locator : ""});
  } catch (const std::exception& thrown) {
    write_diagnostic(fmt::format("this host cannot start workers: {}", thrown.what()));
    report(agent_ended{order.agent, fmt::format("could not be started: {}", thrown.what())});
  }
}

}  // namespace gangway::detail::control
