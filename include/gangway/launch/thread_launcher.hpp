#pragma once

#include <csignal>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <thread>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/launcher.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/launch/detail/agent/agent.hpp>
#include <gangway/probe/none.hpp>

namespace gangway {

/// What each worker of a job runs.
using worker_function = std::function<void(worker&)>;

namespace detail::control {

/// Runs the function, and gives the status for its worker to exit with. Its error is the driver's to report.
int serve(worker& self, const worker_function& work);

/// An agent whose workers are threads. They cannot be killed, so a signal cancels the worker instead.
class thread_agent final : public agent {
 public:
  thread_agent(agent_config given, equipment found, any_transport transport, worker_function work);

 private:
  void start(const start_worker& order) override;

  void signal(const signal_worker& order) override;

  int run_worker(worker_id id, const std::stop_token& cancel);

  any_transport transport_;
  worker_function work_;
  std::map<worker_id, std::jthread> threads_;
};

class agent_thread final : public agent_handle {
 public:
  /// The agent is made on its own thread, since a probe may take longer than the driver can be silent.
  explicit agent_thread(std::function<std::unique_ptr<agent>()> make);
  agent_thread(const agent_thread&) = delete;
  agent_thread& operator=(const agent_thread&) = delete;
  ~agent_thread() override;

  int descriptor() const override { return ended_.get(); }
  void stop() override { quit_.ring(); }
  std::string ending() override;

 private:
  std::unique_ptr<agent> agent_;
  std::string ending_ = "exited";
  event_fd quit_, ended_;
  std::thread thread_;
};

}  // namespace detail::control

/// Starts each worker as a thread of this process. The job ends only when every one of them has returned.
launcher thread_launcher(any_transport transport, worker_function work, any_probe probe = probe::none{});

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/thread_launcher.ipp>
#endif
