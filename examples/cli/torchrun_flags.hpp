#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "flags.hpp"
#include "job_flags.hpp"
#include "run_command.hpp"

// The torchrun flags that `gangway run` accepts.
namespace cli {

/// `--a-b,--a_b`, since torchrun accepts both.
inline std::string both_spellings(const std::string& name) {
  std::string other = name;
  std::ranges::replace(other, '-', '_');
  return other == name ? "--" + name : fmt::format("--{},--{}", name, other);
}

/// Also reads the flag from a variable such as `PET_NPROC_PER_NODE`, which is how Kubeflow configures torchrun.
inline CLI::Option* with_pet_variable(CLI::Option* flag) {
  std::string name = flag->get_lnames().front();
  for (char& letter : name) letter = letter == '-' ? '_' : static_cast<char>(letter - 'a' + 'A');
  return flag->envname("PET_" + name);
}

inline void parse_nnodes(const std::string& text, run_command& run) {
  constexpr int any = std::numeric_limits<int>::max();
  const auto colon = text.find(':');
  const auto least = parse_in_range(text.substr(0, colon), 1, any);
  const auto most = parse_in_range(text.substr(colon + 1), least.value_or(1), any);
  if (!least || !most) throw CLI::ValidationError{"--nnodes", text + " is not N or MIN:MAX, with 1 <= MIN <= MAX"};
  run.torchrun.min_nodes = least;
  run.torchrun.max_nodes = most;
}

inline void parse_nproc_per_node(const std::string& text, run_command& run) {
  run.torchrun.per_node = parse_in_range(text, 1, max_workers_in_flag);
  if (run.torchrun.per_node) return;
  if (text != "auto" && text != "cpu" && text != "gpu" && text != "xpu") {
    throw CLI::ValidationError{"--nproc-per-node",
                               fmt::format("{} is not auto, cpu, gpu, xpu or from 1 to {}", text, max_workers_in_flag)};
  }
  run.torchrun.per_node_kind = text;
}

/// Unknown keys are ignored, since they tune torchrun's own rendezvous.
inline void parse_rdzv_conf(const std::string& text, run_command& run) {
  for (const std::string& item : list_items(text, ",;")) {
    auto setting = key_and_value(item);
    if (!setting) throw CLI::ValidationError{"--rdzv-conf", item + " is not KEY=VALUE"};
    auto& [key, value] = *setting;
    if (key == "join_timeout" || key == "timeout") run.job.elastic_timeout = parse_seconds("--rdzv-conf", value);
    if (key != "is_host") continue;
    run.torchrun.is_host = CLI::IsMember({"1", "true", "yes"}, CLI::ignore_case)(value).empty();
    if (!*run.torchrun.is_host && !CLI::IsMember({"0", "false", "no"}, CLI::ignore_case)(value).empty()) {
      throw CLI::ValidationError{"--rdzv-conf", "is_host must be true or false, not " + value};
    }
  }
}

inline void add_torchrun_flags(CLI::App& flags, run_command& run) {
  torchrun_settings& torchrun = run.torchrun;
  const auto parsed = [&](const char* name, const char* value_name, void (*parse)(const std::string&, run_command&),
                          const char* help) {
    const auto store = [parse, &run](const std::string& text) { parse(text, run); };
    return with_pet_variable(add_value(flags, both_spellings(name), value_name, store, help));
  };
  const auto text = [&](const char* name, const char* value_name, std::optional<std::string>& target,
                        const char* help) {
    // As in torchrun, an empty value means the default, because scripts pass variables that may be unset.
    const auto store = [&target](const std::string& value) {
      if (!value.empty()) target = value;
    };
    with_pet_variable(add_value(flags, both_spellings(name), value_name, store, help));
  };
  const auto number = [&](const char* name, std::optional<int>& target, int most, const char* help) {
    return with_pet_variable(add_number(flags, both_spellings(name), target, 0, most, help));
  };
  constexpr int any = std::numeric_limits<int>::max();
  const std::string previous_group = flags.option_defaults()->get_group();
  flags.option_defaults()->group("As in torchrun");

  parsed("nproc-per-node", "N", parse_nproc_per_node, "Workers per host: a number, auto, cpu, gpu or xpu")
      ->excludes("--slots-per-host");
  parsed("nnodes", "MIN:MAX", parse_nnodes, "Number of hosts: N, or a range")
      ->excludes("--num-proc", "--min-np", "--max-np");
  number("max-restarts", torchrun.max_restarts, any, "Restarts to allow (default 0 once torchrun's flags are used)")
      ->excludes("--reset-limit");
  flags.add_flag("--standalone", torchrun.standalone, "Run on this host only");
  text("rdzv-endpoint", "HOST:PORT", torchrun.endpoint, "That host drives the job, and the others join it");
  text("rdzv-backend", "NAME", torchrun.backend, "static or c10d");
  text("rdzv-id", "TEXT", torchrun.id, "Sets TORCHELASTIC_RUN_ID");
  parsed("rdzv-conf", "KEY=VALUE,...", parse_rdzv_conf,
         "join_timeout, timeout and is_host apply; other keys are ignored");
  text("master-addr", "HOST", torchrun.master_address, "The driver's host, instead of --rdzv-endpoint");
  number("master-port", torchrun.master_port, 65535, "The driver's port (default 29500)");
  number("node-rank", torchrun.node_rank, any, "Node 0 drives the job, and the others join it");
  text("role", "NAME", torchrun.role, "Sets ROLE_NAME");
  auto* module = flags.add_flag("-m,--module", run.is_module, "Run the program as a Python module");
  flags.add_flag(both_spellings("no-python"), run.no_python, "Run the program directly, without Python")
      ->excludes(module);
  add_text(flags, both_spellings("log-dir"), "DIR", run.output_folder, "The same as --output-filename");
  flags.add_flag_function(
      "--torch-store,!--no-torch-store", [&](std::int64_t count) { run.torch_store = count > 0; },
      "Serve PyTorch's store, which has no authentication (default: for Python, or with these flags)");
  for (const std::string& ignored :
       {both_spellings("monitor-interval"), both_spellings("start-method"), both_spellings("local-addr"),
        std::string{"-r,--redirects"}, std::string{"-t,--tee"}}) {
    add_value(flags, ignored, "TEXT", [](const std::string&) {}, "Accepted and ignored");
  }
  flags.option_defaults()->group(previous_group);
}

}  // namespace cli
