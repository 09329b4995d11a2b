// Times start-up and recovery beside Open MPI 5, in alternating runs. The argument is the number of runs of each.
// It fails if a target is missed.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

#include "scenario.hpp"
#include "support/running_program.hpp"

namespace {

namespace gw = gangway;
using support::number_after;
using support::running_program;
using words = std::vector<std::string>;

#ifdef GANGWAY_MPIRUN
constexpr std::string_view mpirun = GANGWAY_MPIRUN;
#else
constexpr std::string_view mpirun;
#endif

gw::command with_gangway(words arguments) { return {GANGWAY_BIN_DIR "/bench_recovery_gangway", std::move(arguments)}; }

gw::command with_mpi(words arguments) {
  constexpr const char* mpi_program = GANGWAY_BIN_DIR "/bench_recovery_mpi";
  arguments.insert(arguments.begin(),
                   {"--with-ft", "ulfm", "--mca", "pml", "ob1", "--mca", "btl", "self,sm", "--oversubscribe",
                    "--allow-run-as-root", "-n", std::to_string(recovery::workers), mpi_program});
  return {.program = std::string{mpirun}, .arguments = std::move(arguments), .orphan_signal = SIGTERM};
}

/// The wait differs from run to run, so that the signal falls anywhere between two heartbeats.
words fault(int signal, int mib, int run) {
  return {std::to_string(signal), std::to_string(mib), std::to_string(100 + run * 97 % 250)};
}

/// When the last of the first `count` workers said this.
long latest(running_program& job, const char* what, int count) {
  long time = 0;
  for (int n = 1; n <= count; ++n) time = std::max(time, number_after(job.await_output(what, n), what));
  return time;
}

class samples {
 public:
  void add(long microseconds) {
    const double value = static_cast<double>(microseconds) / 1000;
    ms_.insert(std::ranges::upper_bound(ms_, value), value);
  }
  double median() const { return ms_[ms_.size() / 2]; }
  double most() const { return ms_.back(); }
  bool empty() const { return ms_.empty(); }
  std::string text() const {
    return empty() ? "-" : fmt::format("{:.1f} ({:.1f} to {:.1f})", median(), ms_.front(), ms_.back());
  }

 private:
  std::vector<double> ms_;
};

struct timings {
  samples start, recovery;

  void measure(const gw::command& program) {
    const long launched = recovery::now_us();
    running_program job{program, std::chrono::seconds{30}};
    start.add(latest(job, "started=", recovery::workers) - launched);
    recovery.add(latest(job, "recovered=", recovery::workers - 1) - latest(job, "struck=", 1));
    // After a failure, MPI_Finalize does not always return.
    if (program.program == mpirun) job.signal(SIGTERM);
    job.finish();
  }
};

void print_row(std::string_view name, const samples& ours, const samples& theirs) {
  fmt::print("{:40}{:28}{:28}{}\n", name, ours.text(), theirs.text(),
             theirs.empty() ? "" : fmt::format("{:.2f}", ours.median() / theirs.median()));
  std::fflush(stdout);
}

class targets {
 public:
  void require(bool holds, std::string_view target) {
    if (!holds) fmt::print("MISSED: {}\n", target);
    all_met_ &= holds;
  }
  bool all_met() const { return all_met_; }

 private:
  bool all_met_ = true;
};

void compare_times(int runs, targets& goals) {
  fmt::print("{:40}{:28}{:28}{}\n", "ms: median (least to most)", "Gangway", "Open MPI", "ratio");
  for (const int mib : {0, 1024}) {
    timings ours, theirs;
    for (int run = 0; run < runs; ++run) {
      ours.measure(with_gangway(fault(SIGKILL, mib, run)));
      if (!mpirun.empty()) theirs.measure(with_mpi(fault(SIGKILL, mib, run)));
    }
    if (mib == 0) print_row("start to first allreduce", ours.start, theirs.start);
    print_row(fmt::format("SIGKILL to next allreduce, {} MiB", mib), ours.recovery, theirs.recovery);
    goals.require(mib > 0 || ours.start.median() <= 50, "start within 50 ms");
    goals.require(ours.recovery.median() < 20, "recover within 20 ms");
    goals.require(mpirun.empty() || ours.recovery.median() <= theirs.recovery.median(), "recover as fast as Open MPI");
  }
  timings frozen;
  for (int run = 0; run < runs; ++run) frozen.measure(with_gangway(fault(SIGSTOP, 0, run)));
  print_row(fmt::format("SIGSTOP to next allreduce, timeout {} s", recovery::heartbeat_timeout.count()),
            frozen.recovery, {});
  goals.require(frozen.recovery.most() <= 1100.0 * recovery::heartbeat_timeout.count(),
                "drop within the timeout and 10%");
}

long status_of(long pid, std::string_view field) {
  const std::string text = gw::detail::read_file(fmt::format("/proc/{}/status", pid));
  return std::stol(running_program::lines_with(text, field).at(0).substr(field.size()));
}

void measure_memory(targets& goals) {
  running_program job{with_gangway({std::to_string(SIGKILL), "0", "60000"})};
  latest(job, "started=", recovery::workers);
  const long agent = latest(job, "agent=", 1);
  const auto print = [&](std::string_view name, long pid) {
    const auto mib = [&](const char* field) { return static_cast<double>(status_of(pid, field)) / 1024; };
    fmt::print("{:40}peak resident {:.1f} MiB, of which its own {:.1f}\n", name, mib("VmHWM:"), mib("RssAnon:"));
    goals.require(mib("VmHWM:") < 15, "under 15 MiB");
  };
  print("driver", job.pid());
  print("agent", agent);
  print("agent's keeper", status_of(agent, "PPid:"));
  job.signal(SIGINT);
  job.finish();
}

void time_commits() {
  for (const long bytes : {1L << 10, 1L << 30}) {
    running_program job{with_gangway({"commit", std::to_string(bytes)})};
    job.finish();
    const std::string line = job.await_output("commit=");
    const auto us = [&](const char* what) { return static_cast<double>(number_after(line, what)) / 1000; };
    fmt::print("{:40}{:.1f} us; a copy and an allreduce take {:.1f} us\n", fmt::format("commit of {} bytes", bytes),
               us("commit="), us("floor="));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const int runs = argc > 1 ? gw::detail::parse_integer<int>(argv[1]).value_or(0) : 11;
  if (runs < 1) throw std::invalid_argument{"usage: bench_recovery [RUNS]"};
  targets goals;
  compare_times(runs, goals);
  measure_memory(goals);
  time_commits();
  return goals.all_met() ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
