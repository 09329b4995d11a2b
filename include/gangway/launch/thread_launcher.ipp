#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/launch/thread_launcher.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE int serve(worker& self, const worker_function& work) {
  try {
    work(self);
    return 0;
  } catch (...) {
    self.fail(std::current_exception());
    return self.was_dismissed() ? 0 : 1;
  }
}

GANGWAY_INLINE thread_agent::thread_agent(agent_config given, equipment found, any_transport transport,
                                          worker_function work)
    : agent{std::move(given), std::move(found)}, transport_{transport}, work_{std::move(work)} {}

GANGWAY_INLINE void thread_agent::start(const start_worker& order) {
  const worker_id id = order.worker;
  threads_[id] = std::jthread{[this, id](const std::stop_token& cancel) {
    const exit_status status{.code = run_worker(id, cancel)};
    asio::post(context(), [this, id, status] {
      threads_.erase(id);
      report_exit(id, status);
    });
  }};
  report(worker_spawned{id, ::getpid()});
}

GANGWAY_INLINE void thread_agent::signal(const signal_worker& order) {
  const auto found = threads_.find(order.worker);
  if (found != threads_.end() && order.signal == SIGKILL) found->second.request_stop();
}

GANGWAY_INLINE int thread_agent::run_worker(worker_id id, const std::stop_token& cancel) {
  try {
    worker self{transport_, {.address = driver(), .secret = ticket().secret, .agent = {.worker = id}}};
    const std::stop_callback cancelling{cancel, [&] { self.cancel(); }};
    return serve(self, work_);
  } catch (const std::exception&) {
    return 1;
  }
}

GANGWAY_INLINE agent_thread::agent_thread(std::function<std::unique_ptr<agent>()> make) {
  thread_ = background_thread([this, make = std::move(make)] {
    try {
      agent_ = make();
      agent_->run(quit_.get());
    } catch (const std::exception& thrown) {
      ending_ = fmt::format("failed: {}", thrown.what());
    }
    ended_.ring();
  });
}

GANGWAY_INLINE agent_thread::~agent_thread() {
  stop();
  if (thread_.joinable()) thread_.join();
}

GANGWAY_INLINE std::string agent_thread::ending() {
  thread_.join();
  return ending_;
}

}  // namespace gangway::detail::control

namespace gangway {

GANGWAY_INLINE launcher thread_launcher(any_transport transport, worker_function work, any_probe probe) {
  namespace control = detail::control;
  auto start = [transport, work = std::move(work), probe = std::move(probe)](const control::agent_config& ticket) {
    if (!ticket.is_local) {
      detail::fail(errc::unsupported, "{} is another machine, and threads can be started only on this one",
                   ticket.host);
    }
    return std::make_unique<control::agent_thread>([=] {
      return std::make_unique<control::thread_agent>(ticket, control::equipment{probe, ticket.configured, false},
                                                     transport, work);
    });
  };
  return detail::private_access::make<launcher>(std::move(start));
}

}  // namespace gangway
