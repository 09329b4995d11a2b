#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <gangway/elastic/basic_state.hpp>
#include <gangway/graph/progress.hpp>

#include "job_settings.hpp"

// How `cut` and `lookup` get their workers. Workers that are processes run the same command line as the process that
// the user started, so all that a command does before `run_task` happens in each of them.
namespace cli {

struct task {
  std::function<std::unique_ptr<gangway::basic_state>()> make_state;

  /// Runs on every worker, and again after each regrouping. Rank 0's text is the result. An error that leaves the group
  /// sound must be thrown on all members: it is taken for bad input, and ends the job with no second try.
  std::function<std::string(gangway::process_group&, gangway::basic_state&, const gangway::progress_callback&)> work;

  /// Takes the result, once, in the process that speaks to the user.
  std::function<void(const std::string&)> deliver;
};

/// Runs the task as an elastic job, or among the processes that another launcher has started. Gives the exit status.
int run_task(const job_settings& job, const task& what);

/// True in the process that the user started, or in rank 0 of those that another launcher did.
bool speaks_to_user(const job_settings& job);

/// The first process calls `make`, and those that it starts inherit the answer as `variable`.
std::optional<std::string> handed_down(const char* variable, const std::function<std::optional<std::string>()>& make);

}  // namespace cli
