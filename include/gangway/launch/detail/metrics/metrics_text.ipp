#pragma once

#include <algorithm>
#include <map>
#include <string_view>

#include <fmt/format.h>

#include <gangway/launch/detail/metrics/metrics_text.hpp>

namespace gangway::detail {

inline std::string metric_label(std::string_view name, std::string_view value) {
  std::string label = fmt::format("{}=\"", name);
  for (const char each : value) {
    if (each == '\\' || each == '"' || each == '\n') label += '\\';
    label += each == '\n' ? 'n' : each;
  }
  return label + '"';
}

/// The samples of one metric, which must stand together.
class metric_family {
 public:
  metric_family(std::string_view name, std::string_view help)
      : name_{name},
        text_{fmt::format("# HELP gangway_{0} {1}\n# TYPE gangway_{0} {2}\n", name, help,
                          name.ends_with("_total") ? "counter" : "gauge")} {}

  metric_family& add(const std::string& labels, double value) {
    text_ += fmt::format("gangway_{}{} {}\n", name_, labels.empty() ? "" : '{' + labels + '}', value);
    return *this;
  }

  const std::string& text() const { return text_; }

 private:
  std::string_view name_;
  std::string text_;
};

GANGWAY_INLINE std::string job_metrics(const job_status& status) {
  std::map<std::string, std::uint64_t> generations, counts;  // By labels.
  for (const worker_status& each : status.workers) {
    const std::string role = metric_label("role", each.role);
    generations[role] = std::max(generations[role], each.generation);
    ++counts[role + ',' + metric_label("state", each.state)];
  }
  metric_family resets{"resets_total", "Regroupings and restarts, as the reset limit counts them."};
  metric_family losses{"lost_workers_total", "Workers that have failed or were lost."};
  metric_family generation{"generation", "The generation of the role's group, or 0 while it has none."};
  metric_family workers{"workers", "Workers by role and state."};
  resets.add("", status.resets);
  losses.add("", static_cast<double>(status.lost_workers));
  for (const auto& [labels, number] : generations) generation.add(labels, static_cast<double>(number));
  for (const auto& [labels, count] : counts) workers.add(labels, static_cast<double>(count));
  return resets.text() + losses.text() + generation.text() + workers.text();
}

GANGWAY_INLINE std::string worker_metrics(const std::vector<worker_status>& workers) {
  metric_family commits{"worker_commits", "The number of the worker's last commit."};
  metric_family heartbeat{"worker_heartbeat_age_seconds", "The time since the worker's last heartbeat."};
  metric_family output{"worker_output_age_seconds", "The time since the worker last printed."};
  metric_family cpu{"worker_cpu_seconds_total", "The CPU time of the worker's processes."};
  metric_family memory{"worker_resident_memory_bytes", "The resident memory of the worker's processes."};
  for (const worker_status& each : workers) {
    // A worker and its replacement can have the same rank at once, so only the ID keeps the series apart.
    const std::string labels = fmt::format(R"({},rank="{}",{},worker="{}")", metric_label("role", each.role), each.rank,
                                           metric_label("host", each.host), each.id);
    commits.add(labels, static_cast<double>(each.commits));
    heartbeat.add(labels, in_seconds(each.silence));
    if (each.output_age) output.add(labels, in_seconds(*each.output_age));
    if (!each.usage) continue;
    cpu.add(labels, in_seconds(each.usage->cpu_time));
    memory.add(labels, static_cast<double>(each.usage->memory_bytes));
  }
  return commits.text() + heartbeat.text() + output.text() + cpu.text() + memory.text();
}

}  // namespace gangway::detail
