#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <asio/executor_work_guard.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/io/control_client.hpp>
#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/launch/detail/agent/agent_machine.hpp>
#include <gangway/launch/detail/agent/host_devices.hpp>
#include <gangway/launch/detail/agent/scoped_affinity.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

/// Runs one host's workers for the driver. What a worker is, a process or a thread, is up to the class derived from
/// this one. All of it runs on the thread that calls `run`.
class agent {
 public:
  agent(agent_config ticket, equipment found);
  virtual ~agent() = default;

  /// Returns when the driver is lost or `quit` is readable, and every worker has then been killed.
  void run(int quit);

 protected:
  /// Must lead to a `report_exit`, unless it throws.
  virtual void start(const start_worker& order) = 0;
  virtual void signal(const signal_worker& order) = 0;
  virtual void resume_output() {}

  void report(message news);
  void report_exit(worker_id worker, exit_status status, std::string refusal = {});

  asio::io_context& context() { return context_; }
  const agent_config& ticket() const { return ticket_; }
  const std::string& driver() const { return driver_; }
  const equipment& host_equipment() const { return equipment_; }
  const agent_machine& machine() const { return link_.machine; }

 private:
  static constexpr duration patience = std::chrono::seconds{30};

  void obey();

  void carry_out(const signal_worker& order) { signal(order); }

  void carry_out(const start_worker& order);

  /// Holding them for now keeps another agent on this machine from finding the same.
  void carry_out(const find_ports& order);

  /// None if the driver is on loopback, where there is nothing to find out.
  std::vector<route> find_routes() const;

  asio::io_context context_{1};
  agent_config ticket_;
  equipment equipment_;
  std::vector<route> routes_;
  std::string driver_;  ///< The address at which this host reaches it.
  std::vector<asio::ip::tcp::socket> held_ports_;
  control_client<agent_machine> link_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/agent.ipp>
#endif
