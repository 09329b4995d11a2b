#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "flags.hpp"
#include "job_flags.hpp"
#include "run_command.hpp"

// Parses the values of torchrun's flags.
namespace cli {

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
    if (key == "last_call_timeout")
      run.torchrun.last_call = value == "0" ? gangway::duration{} : parse_seconds("--rdzv-conf", value);
    if (key != "is_host") continue;
    run.torchrun.is_host = CLI::IsMember({"1", "true", "t", "yes", "y"}, CLI::ignore_case)(value).empty();
    if (!*run.torchrun.is_host && !CLI::IsMember({"0", "false", "f", "no", "n"}, CLI::ignore_case)(value).empty()) {
      throw CLI::ValidationError{"--rdzv-conf", "is_host must be true or false, not " + value};
    }
  }
}

/// `3`, or `0:1,1:2` for streams by local rank.
inline gangway::stream_selection parse_streams(const std::string& flag, const std::string& text) {
  if (const auto streams = parse_in_range(text, 0, 3)) return {.every_rank = *streams};
  gangway::stream_selection selection;
  for (const std::string& item : list_items(text, ",")) {
    const auto colon = item.find(':');
    const auto rank = parse_in_range(item.substr(0, colon), 0, max_workers_in_flag);
    const auto streams = parse_in_range(item.substr(colon + 1), 0, 3);
    if (colon == std::string::npos || !rank || !streams) {
      throw CLI::ValidationError{flag, text + " is not a number from 0 to 3, or a list such as 0:1,1:2"};
    }
    selection.by_local_rank[*rank] = *streams;
  }
  return selection;
}

inline void parse_local_ranks(const std::string& text, run_command& run) {
  for (const std::string& item : list_items(text, ",")) {
    const auto rank = parse_in_range(item, 0, max_workers_in_flag);
    if (!rank) throw CLI::ValidationError{"--local-ranks-filter", text + " is not a list of local ranks, such as 0,1"};
    run.agent.logs.shown_ranks.insert(*rank);
  }
}

/// Splits at commas, and keeps spaces. Two commas stand for one.
inline std::vector<std::string> parse_filters(const std::string& text) {
  std::vector<std::string> filters(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, ",,") == 0) {
      filters.back() += text[at++];
    } else if (text[at] == ',') {
      filters.emplace_back();
    } else {
      filters.back() += text[at];
    }
  }
  return filters;
}

inline void parse_numa_binding(const std::string& text, run_command& run) {
  using enum gangway::numa_binding;
  for (const auto& [name, mode] :
       {std::pair{"node", node}, {"socket", socket}, {"exclusive", exclusive}, {"core-complex", core_complex}}) {
    if (text == name) run.agent.binding = mode;
  }
  if (!run.agent.binding)
    throw CLI::ValidationError{"--numa-binding", text + " is not node, socket, exclusive or core-complex"};
}

inline void parse_event_log_handler(const std::string& text, run_command& run) {
  if (text != "null" && text != "console") {
    throw CLI::ValidationError{"--event-log-handler",
                               text + " names a Python plug-in, which gangway cannot load; use console or --events"};
  }
  run.job.verbose |= text == "console";
}

inline void parse_logs_specs(const std::string& text, run_command& /*run*/) {
  if (text == "default") return;
  throw CLI::ValidationError{"--logs-specs",
                             text + " names a Python plug-in, which gangway cannot load; use --log-dir and --tee"};
}

}  // namespace cli
