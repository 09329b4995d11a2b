#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

#include <asio/post.hpp>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/launch/detail/agent/agent.hpp>
#include <gangway/launch/detail/agent/thread_agent.hpp>
#include <gangway/launch/detail/run_worker_function.hpp>

namespace gangway::detail::control {

/// An agent whose workers are threads. A thread cannot be killed, so SIGKILL cancels its worker instead.
class thread_agent final : public agent {
 public:
  thread_agent(const agent_config& config, const any_probe& probe, any_transport transport,
               std::function<void(worker&)> work)
      : agent{config, host_devices{probe, config, /*sets_visibility=*/false}},
        transport_{transport},
        work_{std::move(work)} {}

 private:
  void start(const start_worker& order) override {
    const worker_id id = order.worker;
    threads_[id] = std::jthread{[this, id](const std::stop_token& cancel) {
      const exit_status status{.code = run_worker(id, cancel)};
      post([this, id, status] {
        threads_.erase(id);
        report_exit(id, status);
      });
    }};
    report(worker_spawned{id, ::getpid()});
  }

  void signal(const signal_worker& order) override {
    const auto found = threads_.find(order.worker);
    if (found == threads_.end()) return;
    if (order.signal == SIGKILL) found->second.request_stop();
    // The threads stop and continue with the driver's process, so it need not wait for them.
    if (order.signal == SIGSTOP || order.signal == SIGCONT)
      report(worker_paused{order.worker, order.signal == SIGSTOP});
  }

  int run_worker(worker_id id, const std::stop_token& cancel) {
    try {
      worker self{transport_,
                  {.address = reachable_driver(),
                   .secret = config().secret,
                   .agent = {.worker = id, .locator = config().locator}}};
      const std::stop_callback cancelling{cancel, [&] { self.cancel(); }};
      return run_worker_function(self, work_);
    } catch (const std::exception&) {
      return 1;
    }
  }

  any_transport transport_;
  std::function<void(worker&)> work_;
  std::map<worker_id, std::jthread> threads_;
};

/// Owns the thread on which a `thread_agent` runs.
class thread_agent_handle final : public agent_handle {
 public:
  /// The agent is constructed on its own thread, because a probe may take longer than the driver's heartbeat timeout.
  thread_agent_handle(const agent_config& config, const any_probe& probe, any_transport transport,
                      const std::function<void(worker&)>& work) {
    thread_ = background_thread([=, this] {
      try {
        agent_.emplace(config, probe, transport, work).run(quit_.get());
      } catch (const std::exception& thrown) {
        outcome_ = fmt::format("failed: {}", thrown.what());
      }
      ended_.notify();
    });
  }
  thread_agent_handle(const thread_agent_handle&) = delete;
  thread_agent_handle& operator=(const thread_agent_handle&) = delete;
  ~thread_agent_handle() override {
    stop();
    if (thread_.joinable()) thread_.join();
  }

  int descriptor() const override { return ended_.get(); }

  void stop() override { quit_.notify(); }

  std::string ending() override {
    thread_.join();
    return outcome_;
  }

 private:
  std::optional<thread_agent> agent_;
  std::string outcome_ = "exited";
  event_fd quit_, ended_;
  std::thread thread_;
};

GANGWAY_INLINE std::unique_ptr<agent_handle> start_thread_agent(const agent_config& config, const any_probe& probe,
                                                                any_transport transport,
                                                                const std::function<void(worker&)>& work) {
  return std::make_unique<thread_agent_handle>(config, probe, transport, work);
}

}  // namespace gangway::detail::control
