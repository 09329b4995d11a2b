#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/cpus_and_memory.hpp>

namespace gangway::detail::probing {

/// Where a cgroup hierarchy is mounted, and which of its cgroups is at the top of that mount.
struct cgroup_mount {
  path folder;
  std::string top = "/";
};

/// The mounts of the hierarchy that has these version 1 `controllers`, such as "cpu,cpuacct", or of version 2 if there
/// are none. A hierarchy can be mounted anywhere, and need not have a link named after each controller.
inline std::vector<cgroup_mount> cgroup_mounts(const path& root, std::string_view controllers,
                                               std::string_view controller) {
  std::vector<cgroup_mount> mounts;
  const std::string table = read_attribute(root / "proc/self/mountinfo");
  for (const auto line : words_of(table, "\n")) {  // ID PARENT DEVICE TOP FOLDER ... - TYPE SOURCE OPTIONS
    const auto words = words_of(line);
    if (words.size() < 10 || words.end()[-3] != (controllers.empty() ? "cgroup2" : "cgroup")) continue;
    if (!controllers.empty() && std::ranges::count(words_of(words.back(), ","), controller) == 0) continue;
    mounts.push_back({root / words[4].substr(1), std::string{words[3]}});
  }
  if (!mounts.empty()) return mounts;
  const path usual = root / "sys/fs/cgroup";
  if (controllers.empty()) return {{usual}};
  return {{usual / controllers}, {usual / controller}};
}

/// The folders of this process's cgroup (v1 or v2) and of all its ancestors, since the limit of each applies.
inline std::vector<path> control_groups(const path& root, std::string_view controller) {
  std::vector<path> folders{root / "sys/fs/cgroup", root / "sys/fs/cgroup" / controller};
  const std::string memberships = read_attribute(root / "proc/self/cgroup");
  for (auto line : words_of(memberships, "\r\n")) {  // NUMBER:CONTROLLERS:PATH
    line.remove_prefix(line.find(':') + 1);
    const auto controllers = line.substr(0, line.find(':'));
    if (!controllers.empty() && std::ranges::count(words_of(controllers, ","), controller) == 0) continue;
    const path group = line.substr(line.find(':') + 1);
    for (auto [folder, top] : cgroup_mounts(root, controllers, controller)) {
      const path below = group.lexically_relative(top);
      if (below.empty() || *below.begin() == "..") continue;  // The mount shows another part of the hierarchy.
      folders.push_back(folder);
      for (const path& step : below) folders.push_back(folder /= step);
    }
  }
  return folders;
}

/// Unlike the mask in /proc, this one has only the CPUs that can run a thread now. Empty above 1,024 CPUs.
inline std::vector<int> own_active_cpus() {
  std::vector<int> cpus;
  cpu_set_t own{};
  ::sched_getaffinity(0, sizeof own, &own);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &own)) cpus.push_back(cpu);
  }
  return cpus;
}

GANGWAY_INLINE std::vector<int> allowed_cpus(const path& root) {
  // The kernel's own answer is best: a container may lack sysfs, or renumber the CPUs in it.
  if (auto active = own_active_cpus(); root == "/" && !active.empty()) return active;
  auto cpus = parse_cpu_list(field(read_attribute(root / "proc/self/status"), "Cpus_allowed_list:"));
  // The mask also has the CPUs that are offline, and those that a virtual machine could be given later.
  const auto online = parse_cpu_list(read_attribute(root / "sys/devices/system/cpu/online"));
  if (!online.empty()) std::erase_if(cpus, [&](int cpu) { return !std::ranges::binary_search(online, cpu); });
  return cpus;
}

GANGWAY_INLINE double usable_cpus(const path& root) {
  auto cpus = static_cast<double>(allowed_cpus(root).size());
  if (cpus == 0) cpus = std::max(1.0, static_cast<double>(own_active_cpus().size()));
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
