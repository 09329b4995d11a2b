#pragma once

#include <cstdint>
#include <optional>
#include <sstream>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/form_group.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway::detail {
class test_connection;
struct task_settings;
}  // namespace gangway::detail

namespace gangway::testing {

/// The argument of a `task_function`: the identity of the task that runs it, and its access to the rest of the cluster.
class task_context {
 public:
  const task_id& id() const { return *config().task; }

  /// The same configuration as `TF_CONFIG` holds in this process.
  const tf_config& config() const;

  /// The string that the test passed with the function.
  const std::string& argument() const { return argument_; }

  /// How many times this task was started before this process.
  int restarts() const;

  /// The port of this task's address on 127.0.0.1. It is reserved for a server that sets `SO_REUSEADDR`.
  std::uint16_t port() const;

  /// A key-value store shared with the other tasks and with the test.
  store::tcp& store();

  /// Waits for all tasks of these roles or, by default, for those launched together with this one. It waits for a task
  /// that the test has killed, which may be started again, and throws if one has failed or finished.
  void barrier(const std::vector<std::string>& roles = {}, std::optional<deadline> until = {});

  /// Forms a group of the tasks that `barrier` would wait for, ranked in the order of the cluster's roles.
  template <transport_policy Transport>
  process_group form_group(const std::vector<std::string>& roles = {}, std::optional<group_options> options = {}) {
    return form_group(any_transport::of<Transport>(), roles, options);
  }

  /// Stop is requested when the cluster stops. The function then has a grace period in which to return.
  std::stop_token stop_token() const;

  /// Waits until the cluster stops or the deadline passes. Returns true if the cluster is stopping.
  bool wait_for_stop(deadline until);

 private:
  friend detail::private_access;

  struct barrier_result {
    int rank;
    int size;
    std::uint64_t generation;
  };

  task_context(detail::test_connection& test, const detail::task_settings& settings, std::string argument);

  barrier_result enter_barrier(const std::vector<std::string>& roles, deadline until);

  process_group form_group(any_transport transport, const std::vector<std::string>& roles,
                           const std::optional<group_options>& options);

  detail::test_connection& test_;
  const detail::task_settings& settings_;
  std::string argument_;
  std::optional<store::tcp> store_;
};

}  // namespace gangway::testing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/task_context.ipp>
#endif
