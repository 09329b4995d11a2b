#pragma once

#include <gangway/discovery/slurm.hpp>

namespace gangway::discovery {

GANGWAY_INLINE slurm::slurm(const slurm_options& options)
    : job_{detail::variable("SLURM_JOB_ID")}, refresh_{options.refresh} {
  const auto nodes = detail::slurm_nodes();
  if (!job_ || nodes.empty()) {
    detail::fail(errc::bad_input, "SLURM_JOB_ID and SLURM_JOB_NODELIST are not set: run this in sbatch or salloc");
  }
  const auto slots = detail::checked_default_slots(options.slots) ? std::vector(nodes.size(), *options.slots)
                                                                  : task_counts(nodes.size());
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

GANGWAY_INLINE host_list slurm::discover(deadline until, const std::stop_token& cancel) {
  if (!job_ || (next_look_ && !next_look_->passed())) return hosts_;
  const bool is_first = !std::exchange(next_look_, refresh_);
  try {
    const auto remaining = ask_for_nodes(std::min<deadline>(until, longest_query), cancel);
    std::erase_if(hosts_, [&](const host& node) { return !remaining.contains(node.name); });
  } catch (const error&) {
    // A busy controller must not keep a job from starting on the nodes that it was given.
    if (!is_first) throw;
  }
  return hosts_;
}

GANGWAY_INLINE std::vector<int> slurm::task_counts(std::size_t nodes) {
  // In a step on some of the nodes, the first is the step's own.
  for (const char* name : {"SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE"}) {
    auto counts = detail::expand_task_counts(detail::variable(name).value_or(""), name);
    if (counts.size() == nodes) return counts;
  }
  detail::fail(errc::bad_input, "SLURM_TASKS_PER_NODE does not count the {} nodes of SLURM_JOB_NODELIST", nodes);
}

GANGWAY_INLINE std::set<std::string> slurm::ask_for_nodes(deadline until, const std::stop_token& cancel) const {
  command squeue{.program = "squeue", .arguments = {"--noheader", "--jobs=" + *job_, "--format=%A %N"}};
  // The user's own defaults could hide the job, or change the columns.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("SQUEUE_")) squeue.environment[std::string{text.substr(0, text.find('='))}] = std::nullopt;
  }
  const auto result = detail::run_command(squeue, until, detail::most_host_text_bytes, cancel);
  // The ID of an array's last job selects the whole array.
  for (const auto line : detail::words_of(result.output, "\n")) {
    if (!line.starts_with(*job_ + ' ')) continue;
    const auto nodes = detail::expand_hostlist(line.substr(job_->size()));
    return {nodes.begin(), nodes.end()};
  }
  detail::fail(errc::bad_input, "squeue does not list job {}, and {}: {:.1000}", *job_, result.status.describe(),
               detail::trim(result.errors));
}

}  // namespace gangway::discovery
