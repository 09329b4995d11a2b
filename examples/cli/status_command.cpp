#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <gangway/core/error.hpp>
#include <gangway/core/event_log.hpp>
#include <gangway/elastic/query_status.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/running_jobs.hpp>

#include "inspect_commands.hpp"
#include "table_printer.hpp"

namespace cli {
namespace {

namespace gw = gangway;

constexpr std::chrono::seconds status_timeout{5};

std::vector<gw::running_job> selected_jobs(const status_command& flags) {
  if (flags.address.empty()) return gw::find_running_jobs(flags.pid);
  return {{.address = flags.address, .key = gw::secret::from_environment()}};
}

std::string age_text(gw::duration age) {
  const double seconds = std::chrono::duration<double>{age}.count();
  if (seconds < 100) return fmt::format("{:.1f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::string memory_text(std::uint64_t bytes) {
  const double mebibytes = static_cast<double>(bytes) / (1 << 20);
  return mebibytes < 1000 ? fmt::format("{:.0f} MiB", mebibytes) : fmt::format("{:.1f} GiB", mebibytes / 1024);
}

std::string status_text(const gw::running_job& job, const gw::job_status& status) {
  std::string text = job.pid ? fmt::format("Job {}: {:?}\n", *job.pid, job.command_line) : "";
  text += fmt::format("Driver at {}, resets {}\n\n", job.address, status.resets);
  table_printer table{"ROLE",    "RANK",   "HOST", "PID",    "STATE",      "GENERATION",
                      "COMMITS", "SILENT", "CPU",  "MEMORY", "OUTPUT AGE", "LAST OUTPUT"};
  for (const gw::worker_status& each : status.workers) {
    table.add(each.role, each.rank, each.host, each.pid, each.state, each.generation, each.commits,
              age_text(each.silence), each.usage ? fmt::format("{:.0f}%", 100 * each.usage->cpus) : "-",
              each.usage ? memory_text(each.usage->memory_bytes) : "-",
              each.output_age ? age_text(*each.output_age) : "-", each.last_output.empty() ? "-" : each.last_output);
  }
  text += table.text() + "\nRecent events:\n";
  for (const gw::event& each : status.recent_events) text += fmt::format("  {}\n", to_text(each));
  return text;
}

/// What the jobs have answered.
struct status_report {
  std::string text, errors;  ///< The text is empty if no job has answered.
  bool have_all_ended = true;
};

status_report query(const std::vector<gw::running_job>& jobs, bool as_json) {
  status_report report;
  std::vector<std::string> parts;
  for (const gw::running_job& job : jobs) {
    try {
      const gw::job_status status = gw::query_status(job.address, job.key, status_timeout);
      parts.push_back(as_json ? to_json(job, status) : status_text(job, status));
      report.have_all_ended = false;
    } catch (const gw::error& failure) {
      // Continue, so that one unresponsive job does not hide the others.
      report.errors += fmt::format("gangway: {}{}\n", job.pid ? fmt::format("job {}: ", *job.pid) : "", failure.what());
      // A job that is still listed on this machine may be between two drivers.
      report.have_all_ended &=
          failure.code() == gw::errc::peer_lost && gw::find_running_jobs(job.pid.value_or(0)).empty();
    }
  }
  if (parts.empty()) return report;
  report.text =
      as_json ? fmt::format("{{\"jobs\":[{}]}}\n", fmt::join(parts, ",")) : fmt::to_string(fmt::join(parts, "\n"));
  return report;
}

/// Overwrites the screen with as much of `text` as fits. It leaves the terminal's modes as they were, so that Ctrl-C
/// needs no handler.
std::string as_screen(std::string_view text) {
  winsize size{};
  const int rows = ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 2 ? size.ws_row : 24;
  std::string screen = "\x1b[H\x1b[?7l";  // To the top, with line wrapping off.
  for (int row = 1; row < rows && !text.empty(); ++row) {
    const auto left = std::ranges::count(text, '\n');
    const std::string_view line = text.substr(0, text.find('\n'));
    const bool overflows = row == rows - 1 && left > 1;
    screen += fmt::format("\x1b[K{}\n", overflows ? fmt::format("({} more lines)", left) : std::string{line});
    text.remove_prefix(line.size() + 1);
  }
  return screen + "\x1b[J\x1b[?7h";
}

void print(const status_report& report) {
  std::fputs(report.errors.c_str(), stderr);
  gw::write_console(stdout, report.text);
}

void keep_showing(const status_command& flags, status_report report) {
  const bool redraws = !flags.json && ::isatty(STDOUT_FILENO) == 1;
  while (!report.have_all_ended) {
    if (!flags.json && !redraws) report.text += '\n';
    redraws ? gw::write_console(stdout, as_screen(report.errors + report.text)) : print(report);
    std::this_thread::sleep_for(flags.interval.value_or(std::chrono::seconds{1}));
    report = query(selected_jobs(flags), flags.json);
  }
}

}  // namespace

int status_command::run() const {
  const std::vector<gw::running_job> jobs = selected_jobs(*this);
  if (jobs.empty()) {
    throw gw::error{gw::errc::out_of_range, pid ? fmt::format("process {} is not the driver of any of your jobs", *pid)
                                                : "you have no job running on this machine"};
  }
  const status_report report = query(jobs, json);
  if (watch && !report.text.empty()) {
    keep_showing(*this, report);
    return 0;
  }
  print(report);
  return report.errors.empty() ? 0 : 1;
}

}  // namespace cli
