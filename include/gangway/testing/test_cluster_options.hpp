#pragma once

#include <map>
#include <optional>
#include <string>

#include <gangway/cluster/task_id.hpp>
#include <gangway/core/deadline.hpp>

namespace gangway::testing {

/// One role of a test cluster, which is a job in its `cluster_spec`: `{"worker", 2}`.
struct test_role {
  std::string name;
  int count = 1;
  std::string function = {};  ///< The `task_function` that each task runs whenever it starts, if any.
  std::string argument = {};
};

struct test_cluster_options {
  duration timeout = std::chrono::seconds{60};      ///< Limits each wait: a start, a join, a barrier, a ping.
  duration grace_period = std::chrono::seconds{2};  ///< How long `stop` waits for functions before killing them.
  int max_restarts = 0;            ///< Automatic restarts of each task after it dies, is killed or throws.
  bool tolerate_failures = false;  ///< Failures in tasks are only listed, and do not fail the test.
  bool echo_output = false;        ///< Copies the tasks' lines to standard error, prefixed `[worker-0]: `.
  std::map<std::string, std::optional<std::string>> environment = {};  ///< Applied to the test's own.
};

/// The outcome of a function in one task.
struct task_result {
  std::string value;                   ///< What it returned, as text.
  std::string output;                  ///< Its standard output and error, over all its starts; the last 8 MiB or more.
  std::optional<std::string> failure;  ///< A failed assertion, an exception, a signal or an exit.
  bool killed = false;                 ///< The test killed it before it finished, which is not a failure.
};

using task_results = std::map<task_id, task_result>;

}  // namespace gangway::testing
