// The `gangway` command. Each subcommand is a struct whose `run` gives the exit status.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/os/atomic_file.hpp>

#include "flags.hpp"
#include "graph_flags.hpp"
#include "job_command_flags.hpp"
#include "probe_flags.hpp"

namespace cli {
namespace {

constexpr int failed = 1;
constexpr int wrong_usage = 2;

/// As CLI11 takes them: last first, and with no long name behind one dash, which is how mpirun and horovodrun spell -n.
std::vector<std::string> for_parser(std::vector<std::string> arguments) {
  std::replace(arguments.begin(), std::ranges::find(arguments, "--"), std::string{"-np"}, std::string{"-n"});
  std::ranges::reverse(arguments);
  return arguments;
}

int run(int argc, char** argv) {
  CLI::App app{"Gangway: elastic multi-process jobs, and partition lookup on graphs.", "gangway"};
  app.set_version_flag("--version", "gangway " GANGWAY_VERSION);
  app.footer("Exit status: 0 done, 1 failed, 2 wrong usage.");
  app.require_subcommand(0, 1);
  std::vector<std::string> arguments{argv + 1, argv + argc};
  action chosen;
  add_run(app, chosen, arguments);
  add_hosts(app, chosen);
  add_status(app, chosen);
  add_probe(app, chosen);
  add_place(app, chosen);
  add_cut(app, chosen);
  add_lookup(app, chosen);
  add_import(app, chosen);
  add_partition(app, chosen);
  add_generate(app, chosen);

  try {
    app.parse(for_parser(arguments));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    gangway::detail::write_file("-", text.str());
    return 0;
  } catch (const CLI::ParseError& mistake) {
    const auto given = app.get_subcommands();
    fmt::print(stderr, "gangway: {}\nTry 'gangway {}--help'.\n", mistake.what(),
               given.empty() ? "" : given.front()->get_name() + " ");
    return wrong_usage;
  }
  if (chosen) return chosen();
  fmt::print(stderr, "{}", app.help());
  return wrong_usage;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  // A closed pipe, or a limit on the size of files, is then an error like any other, and the job ends in good order.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return cli::run(argc, argv);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "gangway: %s\n", failure.what());
    return cli::failed;
  }
}
