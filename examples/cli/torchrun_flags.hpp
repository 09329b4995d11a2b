#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flags.hpp"
#include "run_command.hpp"
#include "torchrun_values.hpp"

// The torchrun flags that `gangway run` accepts.
namespace cli {

inline constexpr const char* torchrun_group = "As in torchrun";

/// The torchrun flags that `name` could be short for. Like argparse, it takes `_` for `-`.
inline std::vector<std::string> torchrun_flags_like(const CLI::App& flags, std::string name) {
  std::ranges::replace(name, '_', '-');
  std::vector<std::string> found;
  for (const CLI::Option* flag : flags.get_options()) {
    if (flag->get_group() != torchrun_group && flag != flags.get_help_ptr()) continue;
    if (std::string full = "--" + flag->get_lnames().front(); full.starts_with(name)) found.push_back(std::move(full));
  }
  return found;
}

/// If `word` is a torchrun flag, possibly abbreviated, replaces it with the flag's name and returns what followed its
/// `=`. CLI11 would take the next word for an empty value.
inline std::optional<std::string> respell_torchrun_flag(const CLI::App& flags, std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  const CLI::Option* flag = flags.get_option_no_throw(name);
  if (flag == nullptr && name.starts_with("--") && name.size() > 2) {
    const auto found = torchrun_flags_like(flags, name);
    if (found.size() == 1) flag = flags.get_option_no_throw(found.front());
    if (flag == flags.get_help_ptr()) word = "--help";
  }
  if (flag == nullptr || flag->get_group() != torchrun_group) return std::nullopt;
  const std::string rest = word.substr(name.size());
  word = "--" + flag->get_lnames().front();
  if (flag->get_items_expected_min() > 0 && !rest.empty()) return rest.substr(1);
  word += rest;
  return std::nullopt;
}

/// Also reads the flag from a variable such as `PET_NPROC_PER_NODE`, which is how Kubeflow configures torchrun.
inline CLI::Option* with_pet_variable(CLI::Option* flag) {
  std::string name = flag->get_lnames().front();
  for (char& letter : name) letter = letter == '-' ? '_' : static_cast<char>(letter - 'a' + 'A');
  return flag->envname("PET_" + name);
}

/// Declares flags that behave as torchrun's do: each has a `PET_` variable, and its last value counts.
class torchrun_flag_list {
 public:
  torchrun_flag_list(CLI::App& flags, run_command& run) : flags_{flags}, run_{run} {}

  CLI::Option* parsed(const char* name, const char* value_name, void (*parse)(const std::string&, run_command&),
                      const char* help) {
    const auto store = [parse, &run = run_](const std::string& text) { parse(text, run); };
    return with_pet_variable(add_value(flags_, name, value_name, store, help)->take_last());
  }

  /// An empty value means the default, because scripts pass variables that may be unset.
  void text(const char* name, const char* value_name, std::optional<std::string>& target, const char* help) {
    const auto store = [&target](const std::string& value) {
      if (!value.empty()) target = value;
    };
    with_pet_variable(add_value(flags_, name, value_name, store, help)->take_last());
  }

  CLI::Option* number(const char* name, std::optional<int>& target, int most, const char* help) {
    return with_pet_variable(add_number(flags_, name, target, 0, most, help)->take_last());
  }

  void flag(const char* name, bool& target, const char* help) {
    with_pet_variable(flags_.add_flag(name, target, help));
  }

 private:
  CLI::App& flags_;
  run_command& run_;
};

inline void add_torchrun_node_flags(torchrun_flag_list& add, torchrun_settings& torchrun) {
  constexpr int any = std::numeric_limits<int>::max();
  add.parsed("--nproc-per-node", "N", parse_nproc_per_node, "Workers per host: a number, auto, cpu, gpu or xpu")
      ->excludes("--slots-per-host");
  add.parsed("--nnodes", "MIN:MAX", parse_nnodes, "Number of hosts: N, or a range")
      ->excludes("--num-proc", "--min-np", "--max-np");
  add.number("--max-restarts", torchrun.max_restarts, any,
             "Restarts to allow (default 0 once torchrun's flags are used)")
      ->excludes("--reset-limit");
  add.flag("--standalone", torchrun.standalone, "Run on this host only, with a free port");
  add.text("--rdzv-endpoint", "HOST:PORT", torchrun.endpoint, "That host drives the job, and the others join it");
  add.text("--rdzv-backend", "NAME", torchrun.backend, "static or c10d");
  add.text("--rdzv-id", "TEXT", torchrun.id, "Sets TORCHELASTIC_RUN_ID");
  add.parsed("--rdzv-conf", "KEY=VALUE,...", parse_rdzv_conf,
             "join_timeout, timeout, last_call_timeout and is_host apply");
  add.text("--master-addr", "HOST", torchrun.master_address, "Node 0's host, with the static backend");
  add.number("--master-port", torchrun.master_port, 65535, "The store's port, with the static backend (default 29500)");
  add.number("--node-rank", torchrun.node_rank, any, "This host's rank, with the static backend; node 0 drives");
  add.text("--local-addr", "HOST", torchrun.local_address, "This host's address, with the c10d backend");
  add.text("--role", "NAME", torchrun.role, "Sets ROLE_NAME");
}

inline void add_torchrun_process_flags(torchrun_flag_list& add, run_command& run) {
  add.flag("-m,--module", run.is_module, "Run the program as a Python module");
  add.flag("--no-python", run.no_python, "Run the program directly, without Python");
  add.flag("--run-path", run.run_path, "Run the script with runpy.run_path, and record its exception");
  add.flag("--virtual-local-rank", run.agent.virtual_local_rank, "Show each worker only its own GPU, as local rank 0");
  add.parsed("--numa-binding", "MODE", parse_numa_binding,
             "Bind each worker to CPUs near its GPU: node, socket, exclusive or core-complex")
      ->envname("");
  add.text("--signals-to-handle", "LIST", run.stop_signals,
           "The signals that end the job (default SIGTERM,SIGINT,SIGHUP,SIGQUIT)");
  const auto ignore = [](const std::string&, run_command&) {};
  add.parsed("--monitor-interval", "SECONDS", ignore, "No effect: an exit is noticed at once")->check(CLI::Number);
  add.parsed("--start-method", "NAME", ignore, "No effect: each worker is a new process")
      ->check(CLI::IsMember({"spawn", "fork", "forkserver"}));
}

inline void add_torchrun_log_flags(torchrun_flag_list& add) {
  using text = const std::string&;
  add.parsed(
      "--log-dir", "DIR", [](text value, run_command& run) { run.agent.logs.folder = value; },
      "Keep each host's logs in DIR/RUN/attempt_N/LOCAL_RANK");
  add.parsed(
      "-r,--redirects", "STREAMS",
      [](text value, run_command& run) { run.agent.logs.redirects = parse_streams("--redirects", value); },
      "Save streams and do not show them: 1 (stdout), 2, 3, or by local rank, as in 0:1,1:3");
  add.parsed(
      "-t,--tee", "STREAMS", [](text value, run_command& run) { run.agent.logs.tee = parse_streams("--tee", value); },
      "Save streams and show them");
  add.parsed("--local-ranks-filter", "LIST", parse_local_ranks, "Show only these local ranks");
  add.parsed(
      "--duplicate-stdout-filters", "LIST",
      [](text value, run_command& run) { run.agent.logs.stdout_filters = parse_filters(value); },
      "Copy --tee's lines that contain one of these to filtered_stdout.log");
  add.parsed(
      "--duplicate-stderr-filters", "LIST",
      [](text value, run_command& run) { run.agent.logs.stderr_filters = parse_filters(value); },
      "The same for filtered_stderr.log");
  add.parsed("--event-log-handler", "NAME", parse_event_log_handler, "null, or console for --verbose");
  add.parsed("--logs-specs", "NAME", parse_logs_specs, "Only default; any other is a Python plug-in")->envname("");
}

inline void add_torchrun_flags(CLI::App& flags, run_command& run) {
  flags.add_flag_function(
      "--torch-store,!--no-torch-store", [&](std::int64_t count) { run.torch_store = count > 0; },
      "Serve PyTorch's store, which has no authentication (default: for Python, or with torchrun's flags)");
  const std::string previous_group = flags.option_defaults()->get_group();
  flags.option_defaults()->group(torchrun_group);
  torchrun_flag_list add{flags, run};
  add_torchrun_node_flags(add, run.torchrun);
  add_torchrun_process_flags(add, run);
  add_torchrun_log_flags(add);
  flags.option_defaults()->group(previous_group);
}

}  // namespace cli
