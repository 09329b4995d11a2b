#pragma once

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <utility>

#include <gangway/core/detail/counted.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/torchrun/numa_cpus.hpp>
#include <gangway/probe/detail/number_list.hpp>
#include <gangway/probe/detail/sysfs.hpp>

namespace gangway::detail::numa {

using cpu_list = std::vector<int>;

inline std::filesystem::path cpu_folder(const numa_host& host, int cpu) {
  return host.root / fmt::format("sys/devices/system/cpu/cpu{}", cpu);
}

inline cpu_list allowed_on_node(const numa_host& host, int node) {
  const auto file = host.root / fmt::format("sys/devices/system/node/node{}/cpulist", node);
  cpu_list cpus;
  std::ranges::set_intersection(probing::parse_cpu_list(probing::read_attribute(file)), host.allowed_cpus,
                                std::back_inserter(cpus));
  return cpus;
}

inline cpu_list allowed_on_socket_of(const numa_host& host, int cpu) {
  const auto socket_of = [&](int each) {
    return probing::read_attribute(cpu_folder(host, each) / "topology/physical_package_id");
  };
  cpu_list cpus;
  for (const auto& [node, folder] : probing::numbered_entries(host.root / "sys/devices/system/node", "node")) {
    const cpu_list on_node = allowed_on_node(host, static_cast<int>(node));
    if (!on_node.empty() && socket_of(on_node.front()) == socket_of(cpu))
      cpus.insert(cpus.end(), on_node.begin(), on_node.end());
  }
  return cpus;
}

/// The file that lists the CPUs which share a CPU's last-level data cache.
inline std::filesystem::path cache_list(const std::filesystem::path& cpu) {
  std::filesystem::path found;
  int highest = -1;
  for (const auto& [index, cache] : probing::numbered_entries(cpu / "cache", "index")) {
    const int level = parse_integer<int>(probing::read_attribute(cache / "level")).value_or(-1);
    if (level <= highest || probing::read_attribute(cache / "type") == "Instruction") continue;
    highest = level;
    found = cache / "shared_cpu_list";
  }
  return found;
}

/// Groups CPUs by physical core or by cache, in the order of each group's lowest CPU.
inline std::vector<cpu_list> groups_of(const numa_host& host, const cpu_list& cpus, numa_binding mode) {
  std::map<int, cpu_list> by_lowest;
  for (const int cpu : cpus) {
    const auto folder = cpu_folder(host, cpu);
    const auto file = mode == numa_binding::exclusive ? folder / "topology/thread_siblings_list" : cache_list(folder);
    const cpu_list sharers = probing::parse_cpu_list(probing::read_attribute(file));
    if (sharers.empty())
      fail(errc::unsupported, "--numa-binding cannot read the topology under {}; use node", folder.string());
    by_lowest[sharers.front()].push_back(cpu);
  }
  std::vector<cpu_list> groups;
  groups.reserve(by_lowest.size());
  for (auto& [lowest, group] : by_lowest) groups.push_back(std::move(group));
  return groups;
}

/// Share number `index` of `shares`. The first shares get the cores that are left over.
inline cpu_list share_of(const std::vector<cpu_list>& cores, std::size_t index, std::size_t shares) {
  if (cores.size() < shares) {
    fail(errc::unsupported,
         "--numa-binding exclusive needs a core for each of the {} GPUs on a NUMA node, but it has {}; use node",
         shares, cores.size());
  }
  const auto start_of = [&](std::size_t share) {
    return share * (cores.size() / shares) + std::min(share, cores.size() % shares);
  };
  cpu_list cpus;
  for (std::size_t core = start_of(index); core < start_of(index + 1); ++core)
    cpus.insert(cpus.end(), cores[core].begin(), cores[core].end());
  return cpus;
}

}  // namespace gangway::detail::numa

namespace gangway::detail {

GANGWAY_INLINE std::vector<int> numa_cpus(const numa_host& host, numa_binding mode, int gpu) {
  const std::vector<int>& nodes = host.gpu_nodes;
  if (gpu >= std::ssize(nodes)) {
    fail(errc::unsupported, "--numa-binding needs a GPU for local rank {}, but this host has {}; see `gangway probe`",
         gpu, counted(std::ssize(nodes), "GPU"));
  }
  const int node = nodes[gpu];
  std::vector<int> cpus = numa::allowed_on_node(host, node);
  if (cpus.empty())
    fail(errc::unsupported, "--numa-binding found no allowed CPU on NUMA node {}, where GPU {} is", node, gpu);
  const auto index_on_node = static_cast<std::size_t>(std::count(nodes.begin(), nodes.begin() + gpu, node));
  if (mode == numa_binding::socket) cpus = numa::allowed_on_socket_of(host, cpus.front());
  if (mode == numa_binding::exclusive) {
    cpus = numa::share_of(numa::groups_of(host, cpus, mode), index_on_node, std::ranges::count(nodes, node));
  }
  if (mode == numa_binding::core_complex) {
    auto caches = numa::groups_of(host, cpus, mode);
    std::ranges::sort(caches, {}, [](const auto& each) { return std::pair{-std::ssize(each), each.front()}; });
    cpus = caches[index_on_node % caches.size()];
  }
  std::ranges::sort(cpus);
  return cpus;
}

}  // namespace gangway::detail
