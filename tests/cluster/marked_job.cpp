// A job whose every kind of data holds a text that tests/engines/secrets_test.py can look for: KIND-WORD, where WORD is
// in the file `word`. Each worker prints the texts that have reached it, and saves the job's secret in `secret-used`.
//
//     marked_job HOSTS ARGUMENT
//     marked_job --processes      Each child of `run_processes` prints its environment instead.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include <unistd.h>

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/launch/processes.hpp>
#include <gangway/transport/automatic.hpp>

namespace gw = gangway;

namespace {

std::string marked(const std::string& kind) {
  std::string word;
  std::ifstream{"word"} >> word;
  return kind + '-' + word;
}

void work(gw::worker& worker, const char* argument) {
  gw::state<std::string> state{fmt::format("{}-{}", marked("state"), ::getpid())};  // Rank 0 sends its own.
  worker.elastic(state, [&](gw::process_group& group) {
    std::string message = marked(group.rank() == 0 ? "message" : "nothing");
    group.broadcast(message, 0);
    state.commit();
    if (group.rank() == 0) {
      worker.store().set("key", marked("store"));
      std::ofstream{"secret-used"} << gw::secret::from_environment().reveal();
    }
    const char* variable = std::getenv("GANGWAY_MARK");
    fmt::print("{} {} {} {} {} {}\n", marked("output"), argument, variable != nullptr ? variable : "", message, *state,
               worker.store().get("key", std::chrono::minutes{1}).value_or(""));
    worker.publish(marked("result") + '\n');
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2) {
    return gw::run_processes<gw::transport::automatic>(
        2, [](gw::process_group&) { std::cout << std::ifstream{"/proc/self/environ"}.rdbuf() << std::flush; });
  }
  if (argc != 3) return 2;
  if (std::getenv("GANGWAY_AGENT") != nullptr) {
    for (std::FILE* stream : {stdout, stderr}) fmt::print(stream, "{}\n", marked("diagnostic"));
    std::fflush(stdout);
  }
  const gw::job<gw::discovery::fixed, gw::transport::automatic> job{gw::discovery::fixed{argv[1]}};
  return job.run(argc, argv, [&](gw::worker& worker) { work(worker, argv[2]); });
}
