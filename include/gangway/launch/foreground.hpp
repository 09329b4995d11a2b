#pragma once

#include <csignal>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <gangway/elastic/driver.hpp>
#include <gangway/launch/detail/beacon.hpp>
#include <gangway/launch/detail/signal_watch.hpp>

namespace gangway {
namespace detail {

inline void print_now(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    fail_system("cannot write to standard {}", stream == stderr ? "error" : "output");
  }
}

/// Tells whoever watches the terminal of the troubles that a job gets over. One that ends the job is the result's to
/// tell, so a loss is held back until the job is seen to go on.
class narrator {
 public:
  void operator()(const event& what) {
    if (what.name == "worker_lost" && losses_++ == 0) first_loss_ = what.text("cause");
    const bool goes_on =
        what.name == "generation_forming" || what.name == "worker_started" || what.name == "waiting_for_workers";
    if (goes_on && losses_ > 0) {
      say(first_loss_ + (losses_ > 1 ? fmt::format(" (and {} more)", losses_ - 1) : ""));
      losses_ = 0;
    }
    if (what.name == "waiting_for_workers") {
      say(fmt::format("waiting for {} workers; there are {}", what.number("needed"), what.number("available")));
    }
    if (what.name == "placement_pending") say(what.text("cause"));
    if (what.name == "probe_warning") say(fmt::format("on {}: {}", what.text("host"), what.text("cause")));
    if (what.name == "discovery_failed") say("keeping the last list of hosts: " + what.text("cause"));
  }

 private:
  static void say(std::string_view text) { print_now(stderr, fmt::format("gangway: {}\n", text)); }

  std::string first_loss_;
  int losses_ = 0;
};

}  // namespace detail

/// Drives a job as a command does, to its end. It prints the workers' output unless the options have a sink for that,
/// shows in `gangway status`, and takes this process's signals meanwhile:
///
/// - SIGTERM preempts the job, however often it comes: `timeout` and others send it twice.
/// - SIGINT, SIGHUP and SIGQUIT are passed on and end the job. If it is ending already, they kill the workers.
/// - Once a job that is ending has no workers left, any of these kills this process.
/// - SIGUSR1 and SIGUSR2 are only passed on.
inline job_result run_in_foreground(job_options options, worker_source source) {
  if (!options.on_output) {
    options.on_output = [](const worker_output& output) {
      detail::print_now(output.is_error ? stderr : stdout, output.lines);
    };
  }
  driver job{std::move(options), std::move(source)};
  const auto beacon = detail::beacon::light(job.address(), job.secret());
  const auto on_signal = [&job, is_ending = false](int number) mutable {
    if (number == SIGUSR1 || number == SIGUSR2) return job.signal_workers(number);
    if (!std::exchange(is_ending, true)) return number == SIGTERM ? job.preempt() : job.interrupt(number);
    if (job.status().workers.empty()) {  // Only a sink can be holding things up, such as a pipe that nobody reads.
      std::signal(number, SIG_DFL);
      ::kill(::getpid(), number);
    }
    if (number != SIGTERM) job.signal_workers(SIGKILL);
  };
  const detail::signal_watch signals{{SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}, on_signal};
  return *job.wait(clock::time_point::max());
}

/// The same, and then prints what the job has published, or why it failed. Gives the status to exit with: 0 or 1.
/// Losses that the job gets over are noted on standard error.
inline int run_and_report(job_options options, worker_source source) {
  options.on_event = [narrate = detail::narrator{}, theirs = std::move(options.on_event)](const event& what) mutable {
    if (theirs) theirs(what);
    narrate(what);
  };
  try {
    const job_result result = run_in_foreground(std::move(options), std::move(source));
    if (result.failure) throw error{*result.failure};
    detail::print_now(stdout, result.output);
    return 0;
  } catch (const std::exception& thrown) {
    std::fprintf(stderr, "gangway: %s\n", thrown.what());
    return 1;
  }
}

}  // namespace gangway
