#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <asio/post.hpp>

#include <gangway/elastic/detail/driver/runtime/agent_pool.hpp>
#include <gangway/elastic/detail/io/control_client.hpp>
#include <gangway/launch/detail/join/join_machine.hpp>

namespace gangway::detail::control {

/// One link of a host that joins by itself, and the agents that the driver orders over it.
class host_visit {
 public:
  /// With a `run_id`, it leaves a job that has another: one user's jobs share the secret, and may share a port.
  host_visit(route way, secret key, join_request self, agent_starter launch, std::optional<std::string> run_id,
             duration patience)
      : way_{std::move(way)},
        key_{std::move(key)},
        run_id_{std::move(run_id)},
        agents_{context_, std::move(launch),
                [this](agent_id id, const std::string& how) { report(agent_ended{id, how}); }},
        link_{context_,        way_.address(), key_,
              std::move(self), patience,       [this] { asio::post(context_, [this] { obey(); }); }} {}

  /// Returns when the link has ended and the agents are gone. Once `leave` is readable, it asks to be let go, and once
  /// `quit` is, it goes.
  const join_machine& run(int leave, int quit) {
    await(leave, [this] { report(leaving{}); });
    await(quit, [this] { link_.step([&] { link_.machine.disconnected({errc::revoked, "this host was stopped"}); }); });
    link_.flush();
    context_.run();
    agents_.wait();
    return link_.machine;
  }

 private:
  void await(int bell, std::function<void()> action) {
    auto& watched = bells_.emplace_back(context_, ::fcntl(bell, F_DUPFD_CLOEXEC, 0));
    watched.async_wait(asio::posix::descriptor_base::wait_read,
                       [action = std::move(action)](std::error_code cancelled) {
                         if (!cancelled) action();
                       });
  }

  void report(message news) {
    link_.step([&] { link_.machine.report(std::move(news)); });
  }

  void obey() {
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

  void carry_out(const stop_agent& order) { agents_.stop(order); }

  void carry_out(const start_agent& order) {
    try {
      const join_reply& terms = link_.machine.terms().value();
      agents_.start({order.host, order.agent, terms.addresses, key_, order.configured, true, terms.workers});
    } catch (const std::exception& thrown) {
      report(agent_ended{order.agent, fmt::format("could not be started: {}", thrown.what())});
    }
  }

  asio::io_context context_{1};
  route way_;
  secret key_;
  std::optional<std::string> run_id_;
  agent_pool agents_;
  control_client<join_machine> link_;
  std::vector<asio::posix::stream_descriptor> bells_;
};

}  // namespace gangway::detail::control
