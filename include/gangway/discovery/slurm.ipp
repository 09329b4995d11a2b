#pragma once

#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/host_parser.hpp>
#include <gangway/discovery/detail/slurm_job.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/discovery/slurm.hpp>

namespace gangway::detail {

inline std::vector<int> slurm_task_counts(const slurm_component& part) {
  // In a step that uses only some of the nodes, SLURM_TASKS_PER_NODE describes the step and not the allocation.
  for (const char* name : {"SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE"}) {
    auto counts = expand_task_counts(part.value_of(name), name);
    if (counts.size() == part.nodes.size()) return counts;
  }
  fail(errc::bad_input, "SLURM_TASKS_PER_NODE does not have one count for each of the {} nodes of job {}",
       part.nodes.size(), part.job);
}

/// The slots of every node, if the allocation has fewer tasks than `min_total_slots`.
inline std::optional<int> slots_beyond_tasks(const std::vector<slurm_component>& parts, int min_total_slots) {
  constexpr const char* name = "SLURM_TASKS_PER_NODE";
  std::int64_t tasks = 0;
  int nodes = 0;
  for (const slurm_component& part : parts) {
    for (const int count : expand_task_counts(part.value_of(name), name)) tasks += count;
    nodes += static_cast<int>(part.nodes.size());
  }
  return tasks < min_total_slots ? std::optional{1 + (min_total_slots - 1) / nodes} : std::nullopt;
}

}  // namespace gangway::detail

namespace gangway::discovery {

GANGWAY_INLINE slurm::slurm(const slurm_options& options) : refresh_{options.refresh} {
  const auto parts = detail::slurm_components();
  if (parts.empty()) {
    detail::fail(errc::bad_input, "SLURM_JOB_ID and SLURM_JOB_NODELIST are not set: run this in sbatch or salloc");
  }
  auto uniform = detail::checked_default_slots(options.slots);
  if (!uniform && options.min_total_slots > 0) uniform = detail::slots_beyond_tasks(parts, options.min_total_slots);
  for (std::set<std::string> seen; const detail::slurm_component& part : parts) {
    jobs_.push_back(part.job);
    const auto slots = uniform ? std::vector(part.nodes.size(), *uniform) : detail::slurm_task_counts(part);
    for (std::size_t at = 0; at < slots.size(); ++at) {
      // A node has one agent, which runs in the first component that has the node.
      if (seen.insert(part.nodes[at]).second) hosts_.push_back({part.nodes[at], slots[at]});
    }
  }
  detail::check_hosts(hosts_);
}

GANGWAY_INLINE slurm::slurm(std::string_view nodelist, std::optional<int> slots) {
  const auto source = "Slurm host list " + detail::excerpt(nodelist);
  detail::host_list_builder hosts{detail::checked_default_slots(slots), detail::repeated_host::adds_a_slot};
  for (const auto& name : detail::expand_hostlist(nodelist)) hosts.add({name, source});
  hosts_ = std::move(hosts).finish();
  if (hosts_.empty()) detail::fail(errc::bad_input, "{} names no host", source);
}

GANGWAY_INLINE bool slurm::in_allocation() { return !detail::slurm_components().empty(); }

GANGWAY_INLINE host_list slurm::discover(deadline until, const std::stop_token& cancel) {
  constexpr std::chrono::seconds query_timeout{10};
  if (jobs_.empty() || (next_query_ && !next_query_->passed())) return hosts_;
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

GANGWAY_INLINE std::set<std::string> slurm::query_nodes(deadline until, const std::stop_token& cancel) const {
  // The first ID selects all components of a heterogeneous job. That of an array's last job selects the whole array.
  const command squeue = detail::slurm_command("squeue", {"--noheader", "--jobs=" + jobs_.front(), "--format=%A %N"});
  const auto result = detail::run_command(squeue, until, detail::max_host_text_bytes, cancel);
  std::optional<std::set<std::string>> nodes;
  for (const auto line : detail::words_of(result.output, "\n")) {
    const auto job = line.substr(0, line.find(' '));
    if (std::ranges::count(jobs_, job) == 0) continue;
    if (!nodes) nodes.emplace();
    for (std::string& name : detail::expand_hostlist(line.substr(job.size()))) nodes->insert(std::move(name));
  }
  if (nodes) return *nodes;
  detail::fail(errc::bad_input, "squeue does not list job {} (it {}): {:.1000}", jobs_.front(),
               result.status.describe(), detail::trim(result.errors));
}

}  // namespace gangway::discovery
