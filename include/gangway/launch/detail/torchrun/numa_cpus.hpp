#pragma once

#include <filesystem>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/launch/torchrun_options.hpp>

namespace gangway::detail {

struct numa_host {
  std::vector<int> gpu_nodes;        ///< The NUMA node of each visible GPU.
  std::vector<int> allowed_cpus;     ///< Ascending.
  std::filesystem::path root = "/";  ///< The folder that holds `sys`.
};

/// The CPUs, ascending, to which torchrun's `--numa-binding` binds the worker of a GPU. Throws if there are none.
std::vector<int> numa_cpus(const numa_host& host, numa_binding mode, int gpu);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/numa_cpus.ipp>
#endif
