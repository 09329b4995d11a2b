// The job that the tests inject faults into. It adds up the numbers from 0 until the file `stop` appears in its folder,
// and publishes how far it got and the sum. Run as `elastic_subject FOLDER [BEHAVIOR...]`, it drives four workers
// itself.

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <thread>

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/automatic.hpp>

#include "soak.hpp"

namespace gw = gangway;
namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace {

struct totals {
  gw::work_items items{std::uint64_t{1} << 40};
  std::uint64_t counted = 0;
  std::uint64_t sum = 0;
};

void hang_while(const std::function<bool()>& holds) {
  while (holds()) {
    std::puts("hanging");
    std::this_thread::sleep_for(20ms);
  }
}

void refuse_new_threads() {
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, std::size_t{1} << 60);
  ::pthread_setattr_default_np(&attributes);
}

void tell_changes(const gw::roster_difference& changes) {
  for (const gw::member& each : changes.joined) fmt::print("pid {} joined as ID {}\n", each.pid, each.id);
  for (const gw::member& each : changes.departed) fmt::print("pid {} departed as ID {}\n", each.pid, each.id);
  std::fflush(stdout);
}

struct subject {
  fs::path folder;
  std::set<std::string> behaviors;

  void operator()(gw::worker& worker) const {
    if (behaviors.contains("soaks")) return soak(worker, folder);
    if (behaviors.contains("grandchild")) start_escaping_grandchild();
    if (behaviors.contains("throws") || behaviors.contains("throws-on-" + worker.host())) {
      throw std::runtime_error{"the program's own error"};
    }
    if (behaviors.contains("misuses")) throw gw::error{gw::errc::bad_input, "line 3 is wrong"};
    if (exists(folder / "return")) return;
    if (exists(folder / "broken")) throw gw::error{gw::errc::bad_input, "the input is missing"};
    if (behaviors.contains("stalls")) return stall(worker);
    if (behaviors.contains("lingers")) std::atexit([] { hang_while([] { return true; }); });
    for (const gw::worker_device& each : worker.devices()) {
      std::printf("pid %d holds %s %d as %d\n", ::getpid(), each.kind.c_str(), each.index, each.ordinal);
    }
    if (behaviors.contains("ends-with-work")) worker.end_with_work();
    gw::state<totals> state{{}, {.folder = checkpoint_folder()}};
    worker.elastic(state, [&](gw::process_group& group) {
      if (behaviors.contains("tells-changes") && group.rank() == 0) tell_changes(worker.roster_changes());
      for (bool is_first = true; !step(worker, group, *state); is_first = false) {
        is_first ? state.checkpoint() : state.commit();
        if (is_first) std::printf("generation %lu has committed in rank %d\n", group.generation(), group.rank());
        if (state.commits() == 5) std::puts("five commits");
        if (behaviors.contains("crashes")) std::_Exit(7);
        std::this_thread::sleep_for(2ms);  // Leaves the cores to other tests.
      }
      if (behaviors.contains("leaves-late")) worker.leave();
      worker.publish(fmt::format("{} {}\n", state->counted, state->sum));
    });
    if (has_command("refuse")) throw gw::error{gw::errc::bad_input, "the model cannot be saved"};
    hang_while([this] { return exists(folder / "saving"); });
    if (behaviors.contains("out-of-threads")) refuse_new_threads();
    if (behaviors.contains("leaves-late")) std::this_thread::sleep_for(8500ms);  // Outlasts the grace period.
  }

  /// Never gets past its tenth step, in one of several ways.
  void stall(gw::worker& worker) const {
    gw::state<int> step{0, {.folder = checkpoint_folder()}};
    worker.elastic(step, [&](gw::process_group& group) {
      hang_while([this] { return behaviors.contains("never-commits"); });
      step.checkpoint();
      for (; *step < 10; ++*step) step.commit();
      step.commit();
      if (behaviors.contains("killed") && group.rank() == 0) std::raise(SIGKILL);
      std::array<int, 1> never_sent{};
      group.receive((group.rank() + 1) % group.size(), never_sent, 0);
    });
  }

  /// True once any member has seen the file `stop`.
  bool step(gw::worker& worker, gw::process_group& group, totals& state) const {
    if (has_command("leave")) worker.leave();
    hang_while([this] { return has_command("hang"); });
    if (has_command("chatter")) std::printf("chatter\n%*s\n", 500'000, "");
    std::array<std::uint64_t, 3> found{0, 0, worker.role() != "ps" && exists(folder / "stop")};
    for (const auto item : state.items.take(group, 60)) found = {found[0] + 1, found[1] + item, found[2]};
    group.allreduce(found, gw::sum);
    state.counted += found[0];
    state.sum += found[1];
    return found[2] > 0;
  }

  fs::path checkpoint_folder() const {
    constexpr std::string_view elsewhere = "checkpoints-in-";
    for (const std::string& behavior : behaviors) {
      if (behavior.starts_with(elsewhere)) return behavior.substr(elsewhere.size());
    }
    return behaviors.contains("checkpoints") ? folder / "checkpoints" : "";
  }

  bool has_command(std::string_view command) const {
    return exists(folder / fmt::format("{}-{}", command, ::getpid()));
  }

  /// Starts a daemonized grandchild: it has its own session, and its parent has exited.
  static void start_escaping_grandchild() {
    gw::detail::child_process{{.program = "sh",
                               .arguments = {"-c", "setsid sh -c 'echo grandchild $$; exec sleep 600' &"},
                               .own_group = false}}
        .wait(30s);
  }
};

/// Reports one device if `file` exists. The file holds the number of the CPU near that device.
struct fpga_probe {
  fs::path file;

  gw::inventory detect(const gw::probe_context& /*context*/) const {
    if (!exists(file)) return {};
    const gw::device card{.id = "card7", .near_cpus = {std::stoi(gw::detail::read_file(file))}};
    return {.pools = {{.kind = "fpga", .variable = "FPGA_DEVICES", .devices = {card}}}};
  }
};

/// Joins the driver at `address` without an agent, and ends after the elastic loop without destroying the worker.
void end_as_external_worker(const std::string& address, const fs::path& secret_file, bool is_killed) {
  gw::worker self{gw::any_transport::of<gw::transport::automatic>(),
                  {.address = address, .secret = gw::secret::from_file(secret_file)}};
  self.elastic([](gw::process_group& /*group*/) {});
  if (is_killed) std::raise(SIGKILL);
  std::exit(0);
}

/// Calls `run` with a stream that is not flushed, and with whatever else could keep a worker from exiting.
int run_with_stream(const subject& work, const std::function<int()>& run) {
  std::ofstream log{work.folder / fmt::format("log-{}", ::getpid())};
  log << "before the job";
  std::thread idle;
  if (std::getenv("GANGWAY_WORKER") != nullptr) idle = std::thread{::pause};  // Not in an agent, which forks.
  if (idle.joinable() && !work.behaviors.contains("joinable-thread")) idle.detach();
  int status = 9;
  try {
    status = run();
  } catch (...) {
    log << ", in the handler";
  }
  log << ", after the job";
  return status;
}

void print(const gw::event& what) {
  if (what.name == "agent_started" || what.name == "worker_started") {
    std::printf("%s %ld\n", what.name.c_str(), what.number("pid"));
    std::fflush(stdout);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const subject work{argv[1], {argv + 2, argv + argc}};
  if (work.behaviors.contains("external")) {
    end_as_external_worker(argv[argc - 1], work.folder / "secret", work.behaviors.contains("killed"));
  }
  gw::job_options options{.start_workers = 4, .on_event = print};
  if (work.behaviors.contains("short-heartbeat-timeout")) options.heartbeat_timeout = 8s;
  const gw::job<gw::discovery::fixed, gw::transport::automatic, fpga_probe> job{
      gw::discovery::fixed{"127.0.0.1:2,127.0.0.2:2"}, options, {work.folder / "fpga-near"}};
  const auto run = [&] { return job.run(argc, argv, work); };
  const int status = work.behaviors.contains("has-stream") ? run_with_stream(work, run) : run();
  try {
    if (work.behaviors.contains("twice")) static_cast<void>(job.execute(work));
  } catch (const gw::error& refusal) {
    std::puts(refusal.what());
  }
  return status;
}
