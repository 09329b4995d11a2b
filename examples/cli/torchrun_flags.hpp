#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>

#include <gangway/core/detail/text.hpp>

#include "job_commands.hpp"
#include "job_flags.hpp"

namespace cli {

/// A name in both of torchrun's spellings, as CLI11 takes them.
inline std::string both_spellings(const std::string& name) {
  std::string other = name;
  std::ranges::replace(other, '-', '_');
  return other == name ? "--" + name : fmt::format("--{},--{}", name, other);
}

/// Kubeflow gives torchrun its flags as variables such as `PET_NPROC_PER_NODE`.
inline CLI::Option* also_from_variable(CLI::Option* flag) {
  std::string name = flag->get_lnames().front();
  for (char& letter : name) letter = letter == '-' ? '_' : static_cast<char>(letter - 'a' + 'A');
  return flag->envname("PET_" + name);
}

inline void take_node_range(const std::string& text, torchrun_settings& torchrun) {
  const auto colon = text.find(':');
  torchrun.min_nodes = gangway::detail::parse_integer<int>(text.substr(0, colon));
  torchrun.max_nodes = gangway::detail::parse_integer<int>(text.substr(colon + 1));
  if (torchrun.min_nodes < 1 || torchrun.max_nodes < torchrun.min_nodes) {
    throw CLI::ValidationError{"--nnodes", fmt::format("{} is not N or MIN:MAX, with 1 <= MIN <= MAX", text)};
  }
}

inline void take_per_node(const std::string& text, torchrun_settings& torchrun) {
  const auto number = gangway::detail::parse_integer<int>(text);
  if ((number < 1 || number > most_workers_in_a_flag) && text != "auto" && text != "cpu" && text != "gpu" &&
      text != "xpu") {
    throw CLI::ValidationError{
        "--nproc-per-node", fmt::format("{} is not auto, cpu, gpu, xpu or from 1 to {}", text, most_workers_in_a_flag)};
  }
  torchrun.per_node = text;
}

/// The other keys tune torchrun's own rendezvous.
inline void take_rendezvous_settings(const std::string& text, run_command& run) {
  namespace detail = gangway::detail;
  for (const auto item : detail::words_of(text, ",;")) {
    const auto equals = item.find('=');
    if (equals == std::string_view::npos) throw CLI::ValidationError{"--rdzv-conf", "write KEY=VALUE,KEY=VALUE"};
    const auto key = detail::trim(item.substr(0, equals));
    const std::string value = detail::lower_case(detail::trim(item.substr(equals + 1)));
    if (key == "join_timeout" || key == "timeout") run.job.elastic_timeout = parse_seconds("--rdzv-conf", value);
    if (key != "is_host") continue;
    const bool yes = value == "1" || value == "true" || value == "yes";
    if (!yes && value != "0" && value != "false" && value != "no") {
      throw CLI::ValidationError{"--rdzv-conf", "is_host is true or false"};
    }
    run.torchrun.is_host = yes;
  }
}

inline void add_torchrun_flags(CLI::App& flags, run_command& run) {
  torchrun_settings& torchrun = run.torchrun;
  const auto parsed = [&](const char* name, const char* kind, const std::function<void(const std::string&)>& take,
                          const char* help) {
    return also_from_variable(flags.add_option_function(both_spellings(name), take, help)->type_name(kind));
  };
  const auto text = [&](const char* name, const char* kind, std::optional<std::string>& target, const char* help) {
    // Scripts pass variables that may be empty, which torchrun takes for its default.
    return parsed(
        name, kind,
        [&target](const std::string& given) {
          if (!given.empty()) target = given;
        },
        help);
  };
  const auto number = [&](const char* name, std::optional<int>& target, int most, const char* help) {
    return also_from_variable(add_number(flags, both_spellings(name), target, 0, most, help));
  };
  constexpr int any = std::numeric_limits<int>::max();
  const std::string own_group = flags.option_defaults()->get_group();
  flags.option_defaults()->group("As in torchrun");

  parsed(
      "nproc-per-node", "N", [&](const auto& given) { take_per_node(given, torchrun); }, "Or auto, cpu, gpu or xpu")
      ->excludes("--slots-per-host");
  parsed(
      "nnodes", "MIN:MAX", [&](const auto& given) { take_node_range(given, torchrun); }, "Hosts: N, or a range")
      ->excludes("--num-proc", "--min-np", "--max-np");
  number("max-restarts", torchrun.max_restarts, any, "Default 0, given any of these flags")->excludes("--reset-limit");
  flags.add_flag("--standalone", torchrun.standalone, "This host alone");
  text("rdzv-endpoint", "HOST:PORT", torchrun.endpoint, "That host drives the job, and the others join it");
  text("rdzv-backend", "NAME", torchrun.backend, "static or c10d");
  text("rdzv-id", "TEXT", torchrun.id, "For TORCHELASTIC_RUN_ID");
  parsed(
      "rdzv-conf", "KEY=VALUE,...", [&](const auto& given) { take_rendezvous_settings(given, run); },
      "join_timeout and is_host count");
  text("master-addr", "HOST", torchrun.master_address, "In place of an endpoint");
  number("master-port", torchrun.master_port, 65535, "Its port (default 29500)");
  number("node-rank", torchrun.node_rank, any, "0 drives the job, and the others join it");
  text("role", "NAME", torchrun.role, "For ROLE_NAME");
  auto* module = flags.add_flag("-m,--module", run.is_module, "The program is a Python module");
  flags.add_flag(both_spellings("no-python"), run.no_python, "Do not put Python before a script")->excludes(module);
  add_text(flags, both_spellings("log-dir"), "DIR", run.output_folder, "As --output-filename");
  flags.add_flag_function(
      "--torch-store,!--no-torch-store", [&](std::int64_t votes) { run.torch_store = votes > 0; },
      "Serve PyTorch's store, which has no authentication (default: for Python, or with these flags)");
  for (const std::string& ignored :
       {both_spellings("monitor-interval"), both_spellings("start-method"), both_spellings("local-addr"),
        std::string{"-r,--redirects"}, std::string{"-t,--tee"}}) {
    flags.add_option_function<std::string>(ignored, [](const std::string&) {}, "Accepted, and has no effect");
  }
  flags.option_defaults()->group(own_group);
}

}  // namespace cli
