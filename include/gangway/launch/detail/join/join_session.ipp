#pragma once

#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/launch/detail/join/join_session.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE host_visit::host_visit(route way, secret key, join_request self, agent_starter launch,
                                      std::optional<std::string> run_id, duration patience)
    : way_{std::move(way)},
      key_{std::move(key)},
      run_id_{std::move(run_id)},
      agents_{context_, std::move(launch),
              [this](agent_id id, const std::string& how) { report(agent_ended{id, how}); }},
      link_{context_,        way_.address(), key_,
            std::move(self), patience,       [this] { asio::post(context_, [this] { obey(); }); }} {}

GANGWAY_INLINE const join_machine& host_visit::run(int leave, int quit) {
  await(leave, [this] { report(leaving{}); });
  await(quit, [this] { link_.step([&] { link_.machine.disconnected({errc::revoked, "this host was stopped"}); }); });
  link_.flush();
  context_.run();
  agents_.wait();
  return link_.machine;
}

GANGWAY_INLINE void host_visit::await(int bell, std::function<void()> action) {
  auto& watched = bells_.emplace_back(context_, ::fcntl(bell, F_DUPFD_CLOEXEC, 0));
  watched.async_wait(asio::posix::descriptor_base::wait_read, [action = std::move(action)](std::error_code cancelled) {
    if (!cancelled) action();
  });
}

GANGWAY_INLINE void host_visit::report(message news) {
  link_.step([&] { link_.machine.report(std::move(news)); });
}

GANGWAY_INLINE void host_visit::obey() {
  if (link_.machine.ending()) {
    bells_.clear();
    return agents_.stop_all();
  }
  if (const auto& terms = link_.machine.terms(); terms && run_id_ && terms->workers.run_id() != run_id_) {
    const wire_error stranger{errc::invalid_argument,
                              fmt::format("the job at {} is not run {:?}", way_.address(), *run_id_)};
    return link_.step([&] { link_.machine.disconnected(stranger); });
  }
  for (const auto& order : link_.machine.take_orders()) {
    std::visit([this](const auto& each) { this->carry_out(each); }, order);
  }
}

GANGWAY_INLINE void host_visit::carry_out(const start_agent& order) {
  try {
    const join_reply& terms = link_.machine.terms().value();
    agents_.start({order.host, order.agent, terms.addresses, key_, order.configured, true, terms.workers});
  } catch (const std::exception& thrown) {
    report(agent_ended{order.agent, fmt::format("could not be started: {}", thrown.what())});
  }
}

}  // namespace gangway::detail::control
