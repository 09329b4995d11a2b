#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/process_supervisor.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/agent_messages.hpp>
#include <gangway/elastic/detail/protocol/driver_messages.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway::detail::control {

/// What an agent does for a worker's program besides starting and stopping it: it sets the rank variables, and
/// assembles output into lines. `torchrun_adapter` extends it, so that `job<>` need not compile torchrun's features.
class worker_adapter {
 public:
  virtual ~worker_adapter() = default;

  /// Called once, before the agent connects to the driver.
  virtual void open(const agent_config& /*config*/, const any_probe& /*probe*/, const command& /*program*/) {}

  /// Called on rank 0's host when the last gang is gone from every host, and before any worker of the next starts.
  virtual void on_gang_forming() {}

  /// Completes a worker's command. Returns the CPUs to bind it to, if any.
  virtual std::vector<int> prepare(const start_worker& order, const std::string& job, command& program);

  virtual worker_printed on_output(worker_id id, bool is_error, std::string_view bytes);

  /// Fills in the error that the worker has recorded, if any.
  virtual void add_recorded_error(worker_exited& /*report*/) const {}

  /// Forgets a worker whose streams have ended, and returns the ends of its unfinished lines.
  virtual std::vector<worker_printed> finish(worker_id id);

 protected:
  line_buffer& unfinished(worker_id id, bool is_error) { return unfinished_[id][is_error ? 1 : 0]; }

 private:
  std::map<worker_id, std::array<line_buffer, 2>> unfinished_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/worker_adapter.ipp>
#endif
