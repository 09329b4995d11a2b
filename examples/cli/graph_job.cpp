#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

#include <gangway/cluster/environment.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/transport/automatic.hpp>
#include <gangway/transport/inproc.hpp>
#include <gangway/transport/shm.hpp>
#include <gangway/transport/tcp.hpp>

#include "graph_job.hpp"
#include "progress_line.hpp"

namespace cli {
namespace {

namespace gw = gangway;

gw::any_transport transport_named(std::string_view name) {
  if (name == "inproc") return gw::any_transport::of<gw::transport::inproc>();
  if (name == "tcp") return gw::any_transport::of<gw::transport::tcp>();
  if (name == "shm") return gw::any_transport::of<gw::transport::shm>();
  return gw::any_transport::of<gw::transport::automatic>();
}

/// Under `gangway run`, this command is an ordinary program that has a rank, and must not join the outer job as one of
/// its workers. The agents and workers of our own job inherit the marker, and so keep their variable.
void detach_from_outer_job() {
  constexpr const char* marker = "GANGWAY_COMMAND_STARTED";
  if (std::getenv(marker) != nullptr) return;
  ::setenv(marker, "1", 1);
  ::unsetenv("GANGWAY_WORKER");
}

/// Without job flags, the processes of another launcher form a job that needs every one of them. With `-n`, each has a
/// job of its own: a script that one rank runs inherits that rank, and the others would never come.
void adapt_to_launcher(const job_settings& job, gw::job_options& options) {
  options.ignore_launcher = job.workers.has_value();
  const auto launcher = options.ignore_launcher ? std::nullopt : gw::detect_launcher();
  if (!launcher || launcher->size == 1 || job.asks_for_a_job()) return;
  if (job.transport == "inproc") {
    throw gw::error{gw::errc::invalid_argument, "--transport inproc cannot join the processes of another launcher"};
  }
  options.min_workers = options.max_workers = launcher->size;
}

/// Draws `progress` events on `line`, and erases it before anything else is printed. The driver calls both sinks on one
/// thread.
void show_progress(gw::job_options& options, progress_line& line) {
  options.on_event = [&line, log = std::move(options.on_event)](const gw::event& what) {
    line.erase();
    log(what);
    if (what.name != "progress") return;
    line.show({what.text("stage"), static_cast<std::uint64_t>(what.number("done")),
               static_cast<std::uint64_t>(what.number("total"))});
  };
  // Workers print only messages. The standard output is reserved for the result.
  options.on_output = [&line](const gw::worker_output& output) {
    line.erase();
    gw::write_console(stderr, output.lines);
  };
}

}  // namespace

gw::job_result run_graph_job(const job_settings& job, const std::function<void(const gw::job_endpoints&)>& on_start,
                             const std::function<void(gw::worker&)>& work,
                             std::optional<gw::duration> default_call_timeout) {
  detach_from_outer_job();
  progress_line line;
  const auto adjust = [&](gw::job_options& options) {
    adapt_to_launcher(job, options);
    options.on_start = [&on_start, serve_metrics = std::move(options.on_start)](const gw::job_endpoints& driver) {
      if (serve_metrics) serve_metrics(driver);
      on_start(driver);
    };
    gw::add_console_log(options);
    show_progress(options, line);
    if (!options.call_timeout) options.call_timeout = default_call_timeout;
  };
  return job.execute(transport_named(job.transport), work, adjust);
}

bool is_reported_by_rank_0(const gw::job_result& result) {
  if (result.was_driver || !result.failure || result.failure->code() != gw::errc::job_failed) return false;
  const auto launcher = gw::detect_launcher();
  return launcher && launcher->rank > 0;
}

}  // namespace cli
