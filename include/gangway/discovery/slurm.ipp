#pragma once

#include <numeric>

#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/host_parser.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/discovery/slurm.hpp>

namespace gangway::discovery {

GANGWAY_INLINE slurm::slurm(const slurm_options& options)
    : job_{detail::variable("SLURM_JOB_ID")}, refresh_{options.refresh} {
  const auto nodes = detail::slurm_nodes();
  if (!job_ || nodes.empty()) {
    detail::fail(errc::bad_input, "SLURM_JOB_ID and SLURM_JOB_NODELIST are not set: run this in sbatch or salloc");
  }
  auto uniform = detail::checked_default_slots(options.slots);
  if (!uniform && options.min_total_slots > 0) {
    constexpr const char* name = "SLURM_TASKS_PER_NODE";
    const auto tasks = detail::expand_task_counts(detail::variable(name).value_or(""), name);
    if (std::accumulate(tasks.begin(), tasks.end(), std::int64_t{0}) < options.min_total_slots) {
      uniform = 1 + (options.min_total_slots - 1) / static_cast<int>(nodes.size());
    }
  }
  const auto slots = uniform ? std::vector(nodes.size(), *uniform) : task_counts(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) hosts_.push_back({nodes[node], slots[node]});
  detail::check_hosts(hosts_);
}

GANGWAY_INLINE slurm::slurm(std::string_view nodelist, std::optional<int> slots) {
  const auto source = "Slurm host list " + detail::excerpt(nodelist);
  detail::host_list_builder hosts{detail::checked_default_slots(slots), detail::repeated_host::adds_a_slot};
  for (const auto& name : detail::expand_hostlist(nodelist)) hosts.add({name, source});
  hosts_ = std::move(hosts).finish();
  if (hosts_.empty()) detail::fail(errc::bad_input, "{} names no host", source);
}

GANGWAY_INLINE bool slurm::in_allocation() {
  return detail::variable("SLURM_JOB_ID") && !detail::slurm_nodes().empty();
}

GANGWAY_INLINE host_list slurm::discover(deadline until, const std::stop_token& cancel) {
  constexpr std::chrono::seconds query_timeout{10};
  if (!job_ || (next_query_ && !next_query_->passed())) return hosts_;
  const bool is_first = !std::exchange(next_query_, refresh_);
  try {
    const auto remaining = query_nodes(std::min<deadline>(until, query_timeout), cancel);
    std::erase_if(hosts_, [&](const host& node) { return !remaining.contains(node.name); });
  } catch (const error&) {
    // A busy controller must not keep a job from starting on the nodes that it was given.
    if (!is_first) throw;
  }
  return hosts_;
}

GANGWAY_INLINE std::vector<int> slurm::task_counts(std::size_t nodes) {
  // In a step that uses only some of the nodes, SLURM_TASKS_PER_NODE describes the step and not the allocation.
  for (const char* name : {"SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE"}) {
    auto counts = detail::expand_task_counts(detail::variable(name).value_or(""), name);
    if (counts.size() == nodes) return counts;
  }
  detail::fail(errc::bad_input,
               "SLURM_TASKS_PER_NODE does not have one count for each of the {} nodes in SLURM_JOB_NODELIST", nodes);
}

GANGWAY_INLINE std::set<std::string> slurm::query_nodes(deadline until, const std::stop_token& cancel) const {
  command squeue{.program = "squeue", .arguments = {"--noheader", "--jobs=" + *job_, "--format=%A %N"}};
  // Unset the user's SQUEUE_* defaults, which could hide the job or change the columns.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("SQUEUE_")) squeue.environment[std::string{text.substr(0, text.find('='))}] = std::nullopt;
  }
  const auto result = detail::run_command(squeue, until, detail::max_host_text_bytes, cancel);
  // The ID of a job array's last job selects the whole array, so look for this job's line.
  for (const auto line : detail::words_of(result.output, "\n")) {
    if (!line.starts_with(*job_ + ' ')) continue;
    const auto nodes = detail::expand_hostlist(line.substr(job_->size()));
    return {nodes.begin(), nodes.end()};
  }
  detail::fail(errc::bad_input, "squeue does not list job {} (it {}): {:.1000}", *job_, result.status.describe(),
               detail::trim(result.errors));
}

}  // namespace gangway::discovery
