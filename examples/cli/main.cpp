// The `gangway` command. Each subcommand is a struct that its flags fill in, and whose `run` returns the exit status.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/elastic/exit_status.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/foreground.hpp>

#include "dispatch_flags.hpp"
#include "flags.hpp"
#include "graph_flags.hpp"
#include "import_flags.hpp"
#include "inspect_flags.hpp"
#include "run_flags.hpp"

namespace cli {
namespace {

constexpr int exit_usage = 2;

/// Reverses the arguments, as CLI11 expects, and replaces the `-np` of mpirun and horovodrun, which it cannot parse.
std::vector<std::string> for_parser(std::vector<std::string> arguments) {
  std::replace(arguments.begin(), std::ranges::find(arguments, "--"), std::string{"-np"}, std::string{"-n"});
  std::ranges::reverse(arguments);
  return arguments;
}

int run(int argc, char** argv) {
  CLI::App app{"Gangway: elastic multi-process jobs, and partition lookup on graphs.", "gangway"};
  app.set_version_flag("--version", "gangway " GANGWAY_VERSION);
  app.footer("Exit status: 0 success, 1 failure, 2 usage error, 143 preempted by SIGTERM.");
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
  add_dispatch(app, chosen);
  add_generate(app, chosen);

  try {
    app.parse(for_parser(arguments));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    gangway::write_console(stdout, text.str());
    return 0;
  } catch (const CLI::ParseError& failure) {
    const auto selected = app.get_subcommands();
    fmt::print(stderr, "gangway: {}\nTry 'gangway {}--help'.\n", failure.what(),
               selected.empty() ? "" : selected.front()->get_name() + " ");
    return exit_usage;
  }
  if (chosen) return chosen();
  fmt::print(stderr, "{}", app.help());
  return exit_usage;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  // Turn a closed pipe or an exceeded file size limit into an ordinary write error, so that the job shuts down cleanly.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    gangway::prepare_process();
    return cli::run(argc, argv);
  } catch (const std::exception& failure) {
    gangway::write_diagnostic(failure.what());
    return gangway::exit_status_for(failure);
  }
}
