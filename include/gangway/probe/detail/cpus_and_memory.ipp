#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/cpus_and_memory.hpp>

namespace gangway::detail::probing {

/// The folders of this process's cgroup (v1 or v2) and of all its ancestors, since the limit of each applies.
inline std::vector<path> control_groups(const path& root, std::string_view controller) {
  const path mount = root / "sys/fs/cgroup";
  std::vector<path> folders{mount, mount / controller};
  const std::string memberships = read_attribute(root / "proc/self/cgroup");
  for (auto line : words_of(memberships, "\r\n")) {  // number:controllers:path
    line.remove_prefix(line.find(':') + 1);
    const auto controllers = words_of(line.substr(0, line.find(':')), ",");
    if (!controllers.empty() && std::ranges::count(controllers, controller) == 0) continue;
    path folder = controllers.empty() ? mount : mount / controller;
    for (const auto step : words_of(line.substr(line.find(':') + 1), "/")) folders.push_back(folder /= step);
  }
  return folders;
}

GANGWAY_INLINE std::vector<int> allowed_cpus(const path& root) {
  return parse_cpu_list(field(read_attribute(root / "proc/self/status"), "Cpus_allowed_list:"));
}

GANGWAY_INLINE double usable_cpus(const path& root) {
  auto cpus = static_cast<double>(allowed_cpus(root).size());
  if (cpu_set_t own{}; cpus == 0) cpus = ::sched_getaffinity(0, sizeof own, &own) == 0 ? CPU_COUNT(&own) : 1;
  const auto limit_to = [&](const std::string& quota_and_period) {
    const auto words = words_of(quota_and_period);
    if (words.size() != 2) return;
    const double quota = parse_integer<int>(words[0]).value_or(0);
    const double period = parse_integer<int>(words[1]).value_or(0);
    if (quota > 0 && period > 0) cpus = std::min(cpus, std::floor(quota * 1e4 / period) / 1e4);
  };
  for (const auto& group : control_groups(root, "cpu")) {
    limit_to(read_attribute(group / "cpu.max"));
    limit_to(read_attribute(group / "cpu.cfs_quota_us") + ' ' + read_attribute(group / "cpu.cfs_period_us"));
  }
  return cpus;
}

GANGWAY_INLINE double usable_memory_bytes(const path& root) {
  const auto kibibytes = parse_integer<std::uint64_t>(field(read_attribute(root / "proc/meminfo"), "MemTotal:"));
  std::uint64_t bytes = kibibytes ? *kibibytes * 1024 : ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  for (const auto& group : control_groups(root, "memory")) {
    for (const char* limit : {"memory.max", "memory.limit_in_bytes"}) {
      bytes = std::min(bytes, parse_integer<std::uint64_t>(read_attribute(group / limit)).value_or(bytes));
    }
  }
  return static_cast<double>(bytes);
}

}  // namespace gangway::detail::probing
