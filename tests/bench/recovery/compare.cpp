// Times start-up and recovery beside Open MPI 5, in alternating runs. The argument is the number of runs of each, and
// the slow cases get a third as many.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>

#include "bench/figures.hpp"
#include "scenario.hpp"
#include "support/running_program.hpp"
#include "support/scratch.hpp"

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

struct timing {
  double start_ms, recovery_ms;
};

timing measure(const gw::command& program, int workers = recovery::workers) {
  const long launched = recovery::now_us();
  running_program job{program, std::chrono::seconds{30}};
  const long start = latest(job, "started=", workers) - launched;
  const long recovery = latest(job, "recovered=", workers - 1) - latest(job, "struck=", 1);
  // After a failure, MPI_Finalize does not always return.
  if (program.program == mpirun) job.signal(SIGTERM);
  job.finish();
  return {static_cast<double>(start) / 1000, static_cast<double>(recovery) / 1000};
}

support::row time_row(const std::string& what) { return {"recovery", "From=" + what, "ms"}; }

void compare_kills(int runs, int mib) {
  const auto start = time_row("start to first allreduce");
  const auto kill = time_row(fmt::format("SIGKILL to next allreduce{}", mib > 0 ? ", victim of 1 GiB" : ""));
  timing worst{};
  for (int run = 0; run < runs; ++run) {
    const timing ours = measure(with_gangway(fault(SIGKILL, mib, run)));
    worst = {std::max(worst.start_ms, ours.start_ms), std::max(worst.recovery_ms, ours.recovery_ms)};
    if (mib == 0) start.ours(ours.start_ms, 50);
    kill.ours(ours.recovery_ms, 20);
    if (mpirun.empty()) continue;
    const timing theirs = measure(with_mpi(fault(SIGKILL, mib, run)));
    if (mib == 0) start.beside("Open MPI 5", theirs.start_ms);
    kill.beside("Open MPI 5", theirs.recovery_ms, 1.0 / 5);
  }
  if (mib == 0) start.beside("Worst", worst.start_ms);
  kill.beside("Worst", worst.recovery_ms);
}

/// Ten times the workers, on the same cores.
void compare_sizes(int runs) {
  const auto recovery_ms = [](int workers, int run) {
    words arguments = fault(SIGKILL, 0, run);
    arguments.push_back(std::to_string(workers));
    return measure(with_gangway(arguments), workers).recovery_ms;
  };
  const support::row row{"recovery_at_scale", "From=SIGKILL to next allreduce, 160 workers", "ms"};
  for (int run = 0; run < runs; ++run) {
    row.ours(recovery_ms(160, run));
    row.beside("16 workers", recovery_ms(16, run), 12);
  }
}

void time_freezes(int runs) {
  const auto seconds = recovery::heartbeat_timeout.count();
  const auto row = time_row(fmt::format("SIGSTOP to next allreduce, heartbeat timeout {} s", seconds));
  std::vector<double> times(runs);
  for (int run = 0; run < runs; ++run) times[run] = measure(with_gangway(fault(SIGSTOP, 0, run))).recovery_ms;
  row.latencies(times, static_cast<double>(1100 * seconds));
}

long status_of(long pid, std::string_view field) {
  const std::string text = gw::detail::read_file(fmt::format("/proc/{}/status", pid));
  return std::stol(running_program::lines_with(text, field).at(0).substr(field.size()));
}

void measure_memory() {
  running_program job{with_gangway({std::to_string(SIGKILL), "0", "60000"})};
  latest(job, "started=", recovery::workers);
  const long agent = latest(job, "agent=", 1);
  const auto print = [](const std::string& name, long pid) {
    support::row{"footprint", "Process=" + name, "MiB"}.ours(static_cast<double>(status_of(pid, "VmHWM:")) / 1024, 15);
  };
  print("driver", job.pid());
  print("agent", agent);
  print("agent's subreaper", status_of(agent, "PPid:"));
  job.signal(SIGINT);
  job.finish();
}

void time_commits() {
  for (const long bytes : {1L << 10, 1L << 30}) {
    running_program job{with_gangway({"commit", std::to_string(bytes)})};
    job.finish();
    const std::string line = job.await_output("commit=");
    const auto us = [&](const char* what) { return static_cast<double>(number_after(line, what)) / 1000; };
    const support::row row{"commit", bytes == 1L << 10 ? "State=1 KiB" : "State=1 GiB", "µs"};
    row.ours(us("commit="));
    row.beside("Copy and allreduce", us("floor="), bytes == 1L << 10 ? 2.5 : 1.75);
    const std::string each_commit = job.await_output("samples ").substr(std::string_view{"samples "}.size());
    std::vector<double> samples;
    for (const auto ns : gw::detail::words_of(each_commit)) samples.push_back(std::stod(std::string{ns}) / 1000);
    if (!samples.empty()) support::row{"commit", "State=1 KiB, each commit timed", "µs"}.latencies(samples);
  }
}

void time_checkpoint() {
  const support::scratch folder;
  running_program job{with_gangway({"checkpoint", folder.path()})};
  job.finish();
  const std::string line = job.await_output("slowest=");
  const support::row row{"checkpoint", "State=1 GiB", "ms"};
  row.ours(static_cast<double>(number_after(line, "slowest=")) / 1e6);
  row.beside("Commit", static_cast<double>(number_after(line, "usual=")) / 1e6, 2);
}

void time_tracing(int runs) {
  const auto us_a_call = [](const char* trace_file) {
    running_program job{with_gangway({"calls", trace_file})};
    job.finish();
    return static_cast<double>(number_after(job.await_output("call="), "call=")) / 1000;
  };
  const support::row row{"tracing", "Call=allreduce of 4 B, traced", "µs"};
  for (int run = 0; run < runs; ++run) {
    row.ours(us_a_call("/dev/null"));
    row.beside("Not traced", us_a_call(""));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const int runs = argc > 1 ? gw::detail::parse_integer<int>(argv[1]).value_or(0) : 9;
  if (runs < 1) throw std::invalid_argument{"usage: bench_recovery [RUNS]"};
  compare_kills(runs, 0);
  compare_kills((runs + 2) / 3, 1024);
  compare_sizes(runs);
  time_freezes((runs + 2) / 3);
  measure_memory();
  time_commits();
  for (int run = 0; run < (runs + 2) / 3; ++run) time_checkpoint();
  time_tracing(runs);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
