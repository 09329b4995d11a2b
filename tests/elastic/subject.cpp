// The job that the tests disturb. It adds up the numbers from 0 until the file `stop` appears in its folder, and
// publishes how far it got and the sum. Run as `elastic_subject FOLDER [QUIRK...]`, it drives four workers itself.

#include <cstdio>
#include <filesystem>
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

struct tally {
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

struct subject {
  fs::path folder;
  std::set<std::string> quirks;

  void operator()(gw::worker& worker) const {
    if (quirks.contains("soaks")) return soak(worker, folder);
    if (quirks.contains("grandchild")) start_escaping_grandchild();
    if (quirks.contains("throws") || quirks.contains("throws-on-" + worker.host())) {
      throw std::runtime_error{"the program's own error"};
    }
    if (quirks.contains("misuses")) throw gw::error{gw::errc::bad_input, "line 3 is wrong"};
    if (exists(folder / "return")) return;
    if (quirks.contains("lingers")) std::atexit([] { hang_while([] { return true; }); });
    for (const gw::worker_device& each : worker.devices()) {
      std::printf("pid %d holds %s %d as %d\n", ::getpid(), each.kind.c_str(), each.index, each.ordinal);
    }
    gw::state<tally> state{{}, {.folder = checkpoint_folder()}};
    worker.elastic(state, [&](gw::process_group& group) {
      for (bool is_first = true; !step(worker, group, *state); is_first = false) {
        is_first ? state.checkpoint() : state.commit();
        if (is_first) std::printf("generation %lu has committed in rank %d\n", group.generation(), group.rank());
        if (state.commits() == 5) std::puts("five commits");
        if (quirks.contains("crashes")) std::_Exit(7);
        std::this_thread::sleep_for(2ms);  // Leaves the cores to other tests.
      }
      if (quirks.contains("leaves-late")) worker.leave();
      worker.publish(fmt::format("{} {}\n", state->counted, state->sum));
    });
    if (quirks.contains("leaves-late")) std::this_thread::sleep_for(8500ms);  // Outlasts the grace period.
  }

  /// True once any member has seen the order to stop.
  bool step(gw::worker& worker, gw::process_group& group, tally& state) const {
    if (is_told("leave")) worker.leave();
    hang_while([this] { return is_told("hang"); });
    if (is_told("chatter")) std::printf("chatter\n%*s\n", 500'000, "");
    std::array<std::uint64_t, 3> found{0, 0, worker.role() != "ps" && exists(folder / "stop")};
    for (const auto item : state.items.take(group, 60)) found = {found[0] + 1, found[1] + item, found[2]};
    group.allreduce(found, gw::sum);
    state.counted += found[0];
    state.sum += found[1];
    return found[2] > 0;
  }

  fs::path checkpoint_folder() const {
    constexpr std::string_view elsewhere = "checkpoints-in-";
    for (const std::string& quirk : quirks) {
      if (quirk.starts_with(elsewhere)) return quirk.substr(elsewhere.size());
    }
    return quirks.contains("checkpoints") ? folder / "checkpoints" : "";
  }

  bool is_told(std::string_view order) const { return exists(folder / fmt::format("{}-{}", order, ::getpid())); }

  /// A daemon's trick: a session of its own, and a parent that is gone.
  static void start_escaping_grandchild() {
    gw::detail::child_process{{.program = "sh",
                               .arguments = {"-c", "setsid sh -c 'echo grandchild $$; exec sleep 600' &"},
                               .own_group = false}}
        .wait(30s);
  }
};

/// Finds one device if the folder has a file that names the CPU near it.
struct fpga_probe {
  fs::path file;

  gw::inventory detect(const gw::probe_context& /*context*/) const {
    if (!exists(file)) return {};
    const gw::device card{.id = "card7", .near_cpus = {std::stoi(gw::detail::read_file(file))}};
    return {.pools = {{.kind = "fpga", .variable = "FPGA_DEVICES", .devices = {card}}}};
  }
};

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
  gw::job_options options{.start_workers = 4, .on_event = print};
  if (work.quirks.contains("impatient")) options.heartbeat_timeout = 8s;
  const gw::job<gw::discovery::fixed, gw::transport::automatic, fpga_probe> job{
      gw::discovery::fixed{"127.0.0.1:2,127.0.0.2:2"}, options, {work.folder / "fpga-near"}};
  const int status = job.run(argc, argv, work);
  try {
    if (work.quirks.contains("twice")) static_cast<void>(job.execute(work));
  } catch (const gw::error& refusal) {
    std::puts(refusal.what());
  }
  return status;
}
