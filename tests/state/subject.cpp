// A job of two worker processes for endings_test.cpp: `state_subject MODE FOLDER`.

#include <fstream>
#include <latch>
#include <thread>

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/launch/processes.hpp>
#include <gangway/transport/automatic.hpp>

namespace {

namespace gw = gangway;
using namespace std::chrono_literals;

/// Never returns to the library, as a long step or a deadlock in another library would not.
void hang() { std::latch{1}.wait(); }

/// Makes seven commits, none of which is due for a checkpoint, and then ends as the mode says.
int commit_and_end(std::string_view mode, const std::filesystem::path& folder, int argc, char** argv) {
  gw::job_options options{.min_workers = 2, .heartbeat_timeout = 4s, .grace_period = 2s, .job_failure_limit = 1};
  if (mode == "timeout") options.progress_timeout = 2s;
  const gw::job<gw::discovery::fixed, gw::transport::automatic> job{gw::discovery::fixed{"localhost:2"}, options};
  return job.run(argc, argv, [&](gw::worker& worker) {
    gw::state<int> steps{0, {.folder = folder}};
    worker.elastic(steps, [&](gw::process_group& group) {
      while (*steps < 7) {
        ++*steps;
        steps.commit();
      }
      *steps = -1;
      group.barrier();
      fmt::print("committed by {}\n", ::getpid());
      if (mode == "throw" && group.rank() == 1) throw std::runtime_error{"the program's own error"};
      if (mode == "throw") group.barrier();
      if (mode == "lose-folder" && group.rank() == 0) {
        remove_all(folder);
        std::ofstream{folder} << "a file in the folder's place";
      }
      if (mode != "finish" && mode != "lose-folder") hang();
      worker.publish("the result\n");
    });
    fmt::print("after the work\n");
  });
}

/// Each worker writes a line to a stream that is declared out here.
int write_lines(std::string_view mode, const std::filesystem::path& folder) {
  std::ofstream log{folder / "log", std::ios::app};
  const auto run = [&] {
    if (mode == "ranks")
      return gw::run_processes<gw::transport::automatic>(2, [&](auto& /*group*/) { log << "line\n"; });
    const gw::job<gw::discovery::fixed, gw::transport::automatic> job{gw::discovery::fixed{"localhost:2"},
                                                                      {.min_workers = 2}};
    const auto result = job.execute([&](gw::worker& worker) {
      if (mode == "thread") std::thread{hang}.detach();
      worker.elastic([&](gw::process_group& /*group*/) { log << "line\n"; });
      if (mode == "noexcept" || mode == "catch-exit") log.flush();
    });
    return result.failure ? 1 : 0;
  };
  int status = 3;
  try {
    status = mode == "noexcept" ? [&]() noexcept { return run(); }() : run();
  } catch (...) {
    if (mode == "catch-exit") std::exit(4);
    if (mode == "catch-return") return 5;
    if (mode != "catch") throw;
  }
  log << "after\n";
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string_view mode = argv[1];
  constexpr std::string_view logging = "log-";
  return mode.starts_with(logging) ? write_lines(mode.substr(logging.size()), argv[2])
                                   : commit_and_end(mode, argv[2], argc, argv);
}
