#pragma once

#include <csignal>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <thread>
#include <utility>

#include <gangway/elastic/launcher.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/launch/detail/agent/agent.hpp>
#include <gangway/probe/none.hpp>

namespace gangway {

/// What each worker of a job runs.
using worker_function = std::function<void(worker&)>;

namespace detail::control {

/// Runs the function, and gives the status for its worker to exit with. Its error is the driver's to report.
inline int serve(worker& self, const worker_function& work) {
  try {
    work(self);
    return 0;
  } catch (...) {
    self.fail(std::current_exception());
    return self.was_dismissed() ? 0 : 1;
  }
}

/// An agent whose workers are threads. They cannot be killed, so a signal cancels the worker instead.
class thread_agent final : public agent {
 public:
  thread_agent(agent_config given, equipment found, any_transport transport, worker_function work)
      : agent{std::move(given), std::move(found)}, transport_{transport}, work_{std::move(work)} {}

 private:
  void start(const start_worker& order) override {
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

  void signal(const signal_worker& order) override {
    const auto found = threads_.find(order.worker);
    if (found != threads_.end() && order.signal == SIGKILL) found->second.request_stop();
  }

  int run_worker(worker_id id, const std::stop_token& cancel) {
    try {
      worker self{transport_, {.address = driver(), .secret = ticket().secret, .agent = {.worker = id}}};
      const std::stop_callback cancelling{cancel, [&] { self.cancel(); }};
      return serve(self, work_);
    } catch (const std::exception&) {
      return 1;
    }
  }

  any_transport transport_;
  worker_function work_;
  std::map<worker_id, std::jthread> threads_;
};

class agent_thread final : public agent_handle {
 public:
  /// The agent is made on its own thread, since a probe may take longer than the driver can be silent.
  explicit agent_thread(std::function<std::unique_ptr<agent>()> make) {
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
  agent_thread(const agent_thread&) = delete;
  agent_thread& operator=(const agent_thread&) = delete;
  ~agent_thread() override {
    stop();
    if (thread_.joinable()) thread_.join();
  }

  int descriptor() const override { return ended_.get(); }
  void stop() override { quit_.ring(); }
  std::string ending() override {
    thread_.join();
    return ending_;
  }

 private:
  std::unique_ptr<agent> agent_;
  std::string ending_ = "exited";
  event_fd quit_, ended_;
  std::thread thread_;
};

}  // namespace detail::control

/// Starts each worker as a thread of this process. The job ends only when every one of them has returned.
inline launcher thread_launcher(any_transport transport, worker_function work, any_probe probe = probe::none{}) {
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
