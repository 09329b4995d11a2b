#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/io/control_client.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/launch/detail/agent/agent_machine.hpp>
#include <gangway/launch/detail/agent/host_devices.hpp>

namespace gangway::detail::control {

/// Runs one host's workers for the driver: the I/O around `agent_machine`. A derived class decides whether a worker is
/// a process or a thread. Everything runs on the thread that calls `run`.
class agent {
 public:
  agent(const agent_config& config, host_devices devices);
  virtual ~agent() = default;

  /// Returns once the driver is lost for good or `quit` is readable, and all workers have been killed.
  void run(int quit);

 protected:
  /// Unless this throws, `report_exit` must be called for the worker later.
  virtual void start(const start_worker& order) = 0;
  virtual void signal(const signal_worker& order) = 0;

  /// Called whenever the driver has room for more of the workers' output.
  virtual void resume_output() {}

  /// Called before it reserves ports for a gang.
  virtual void on_gang_forming() {}

  void report(message what);
  void report_exit(worker_id worker, exit_status status, std::string start_error = {});

  /// Runs `task` on the agent's thread. Safe from any thread.
  void post(std::function<void()> task);

  asio::io_context& context() { return context_; }
  const agent_config& config() const { return config_; }
  const host_devices& devices() const { return devices_; }
  const agent_machine& machine() const { return client_.machine; }

  /// The address at which this host reaches the driver.
  const std::string& reachable_driver() const { return client_.address(); }

  /// Tells a worker process where the driver is, and how to find the next one.
  void add_driver_variables(command& worker) const;

 private:
  static constexpr duration connect_timeout = std::chrono::seconds{30};

  agent(agent_config config, host_devices devices, const std::vector<route>& routes);

  void execute_orders();
  void execute(const signal_worker& order) { signal(order); }
  void execute(const device_holds& order) { report(devices_.hold(order)); }
  void execute(const start_worker& order);

  /// Keeps the ports bound until a worker starts, so that another agent on this machine cannot find the same ones.
  void execute(const find_ports& order);

  /// Empty if the driver is on loopback, where there is only one route.
  static std::vector<route> find_routes(const agent_config& config);

  asio::io_context context_{1};
  agent_config config_;
  host_devices devices_;
  std::vector<asio::ip::tcp::socket> reserved_ports_;
  control_client<agent_machine> client_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/agent.ipp>
#endif
