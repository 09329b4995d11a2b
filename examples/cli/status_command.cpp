#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/elastic/query_status.hpp>
#include <gangway/launch/running_jobs.hpp>

#include "event_log.hpp"
#include "job_commands.hpp"
#include "text_table.hpp"

namespace cli {
namespace {

namespace gw = gangway;
using gw::running_job;
using gw::detail::json_array;
using gw::detail::json_object;

constexpr std::chrono::seconds patience{5};

std::string as_text(const running_job& job, const gw::job_status& status) {
  std::string text = job.pid ? fmt::format("Job {}: {:?}\n", *job.pid, job.command_line) : "";
  text += fmt::format("Driver at {}, resets {}\n\n", job.address, status.resets);
  text_table table{"ROLE", "RANK", "HOST", "PID", "STATE", "GENERATION", "COMMITS", "SILENT"};
  for (const gw::worker_status& each : status.workers) {
    table.add(each.role, each.rank, each.host, each.pid, each.state, each.generation, each.commits,
              fmt::format("{:.1f} s", gw::detail::in_seconds(each.silence)));
  }
  text += table.text() + "\nRecent events:\n";
  for (const gw::event& each : status.recent_events) text += fmt::format("  {}\n", event_as_text(each));
  return text;
}

std::vector<running_job> jobs_asked_for(const status_command& asked) {
  if (!asked.address.empty()) return {{asked.address, gw::secret::from_environment()}};
  auto found = gw::find_running_jobs(asked.pid);
  if (found.empty() && asked.pid)
    gw::detail::fail(gw::errc::out_of_range, "process {} drives no job of yours", *asked.pid);
  if (found.empty()) gw::detail::fail(gw::errc::out_of_range, "you have no job running on this machine");
  std::ranges::sort(found, {}, &running_job::pid);
  return found;
}

}  // namespace

int status_command::run() const {
  const std::vector<running_job> jobs = jobs_asked_for(*this);
  std::vector<std::string> reports;
  for (const running_job& job : jobs) {
    try {
      const gw::job_status status = gw::query_status(job.address, job.key, patience);
      reports.push_back(json ? to_json(job, status) : as_text(job, status));
    } catch (const gw::error& failure) {
      // One job that is frozen must not hide the others.
      fmt::print(stderr, "gangway: {}{}\n", *job.pid ? fmt::format("job {}: ", *job.pid) : "", failure.what());
    }
  }
  if (reports.empty()) return 1;
  gw::detail::write_file("-", json ? fmt::format("{{\"jobs\":[{}]}}\n", fmt::join(reports, ","))
                                   : fmt::to_string(fmt::join(reports, "\n")));
  return reports.size() == jobs.size() ? 0 : 1;
}

}  // namespace cli
