#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "flags.hpp"
#include "job_flags.hpp"
#include "run_command.hpp"
#include "torchrun_flags.hpp"

// The flags of `gangway run`.
namespace cli {

/// How many values the flag `word` takes. An unknown flag counts as taking none; the parser rejects it later.
inline std::ptrdiff_t value_count(const CLI::App& flags, const std::string& word) {
  const CLI::Option* flag = flags.get_option_no_throw(word == "-np" ? "-n" : word);
  return flag == nullptr ? 0 : flag->get_items_expected_min();
}

/// Moves the program and its arguments from `arguments` to `run`, so that CLI11 does not parse them as ours. The
/// program starts after `--`, or at the first word that is neither a flag nor a flag's value. torchrun's flags are
/// respelled for CLI11 on the way.
inline void take_program(const CLI::App& flags, std::vector<std::string>& arguments, run_command& run) {
  if (arguments.empty() || arguments.front() != flags.get_name()) return;
  auto word = arguments.begin() + 1;
  while (word != arguments.end() && word->starts_with('-') && *word != "--") {
    if (auto value = respell_torchrun_flag(flags, *word)) word = arguments.insert(word + 1, *std::move(value)) - 1;
    word += std::min(1 + value_count(flags, *word), arguments.end() - word);
  }
  run.program_follows_dashes = word != arguments.end() && *word == "--";
  run.program.assign(word + (run.program_follows_dashes ? 1 : 0), arguments.end());
  arguments.erase(word, arguments.end());
}

inline void add_resource_flags(CLI::App& flags, job_settings& job) {
  const std::string previous_group = flags.option_defaults()->get_group();
  flags.option_defaults()->group("Resources");
  auto* per_worker =
      add_resources(flags, "--resources-per-worker", job.resources_per_worker, "What each worker needs, as in GPU=1");
  add_resources(flags, "--resources", job.host_resources, "Override the amounts detected on each host");
  add_text(flags, "--strategy", "NAME", job.strategy,
           "How to place workers on hosts: pack (default), spread, strict_pack or strict_spread");
  flags.add_flag("--own-devices-only", job.own_devices_only, "Hide the other workers' devices from each worker")
      ->needs(per_worker);
  flags.add_flag("--pin-cpus", job.pin_cpus, "Pin each worker to the CPUs near its devices")->needs(per_worker);
  flags.option_defaults()->group(previous_group);
}

inline void add_run(CLI::App& app, action& chosen, std::vector<std::string>& arguments) {
  const auto [flags, run] = add<run_command>(app, chosen, "run", "Run any program as an elastic job");
  flags.footer("The program and its arguments follow the flags: gangway run -n 4 -- ./train --epochs 3");
  add_text(flags, "--output-filename", "DIR", run.output_folder, "Also save output in DIR/rank.N/stdout and stderr");
  auto* timestamps = flags.add_flag("--prefix-output-with-timestamp", run.timestamps, "Start each line with the time");
  flags.add_flag("--no-prefix", run.no_prefix, "Do not start each line with the rank")->excludes(timestamps);
  add_job_flags(flags, run.job, [&command = run] {
    if (command.program.empty() && !command.job.join) throw CLI::RequiredError{"A program to run"};
    if (command.job.transport == "inproc") {
      throw CLI::ValidationError{"--transport",
                                 "inproc is for threads, but run starts processes; use auto, tcp or shm"};
    }
    command.check();
  });
  add_resource_flags(flags, run.job);
  add_torchrun_flags(flags, run);
  take_program(flags, arguments, run);
}

}  // namespace cli
