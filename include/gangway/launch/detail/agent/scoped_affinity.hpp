#pragma once

#include <cstddef>
#include <vector>

#include <fmt/ranges.h>
#include <sched.h>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// Sets this thread's CPU affinity for the object's lifetime, so that a process or thread started meanwhile inherits
/// it. An empty list changes nothing.
class scoped_affinity {
 public:
  explicit scoped_affinity(const std::vector<int>& cpus) {
    if (cpus.empty()) return;
    std::vector<cpu_set_t> wanted(sets);
    before_.resize(sets);
    for (const int cpu : cpus) CPU_SET_S(cpu, bytes, wanted.data());
    if (::sched_getaffinity(0, bytes, before_.data()) != 0 || ::sched_setaffinity(0, bytes, wanted.data()) != 0) {
      fail_system("cannot pin a worker to CPUs {}", fmt::join(cpus, ","));
    }
  }
  scoped_affinity(const scoped_affinity&) = delete;
  scoped_affinity& operator=(const scoped_affinity&) = delete;
  ~scoped_affinity() {
    if (!before_.empty()) ::sched_setaffinity(0, bytes, before_.data());
  }

 private:
  static constexpr std::size_t sets = 8;  // Linux allows 8,192 CPUs.
  static constexpr std::size_t bytes = sets * sizeof(cpu_set_t);

  std::vector<cpu_set_t> before_;
};

}  // namespace gangway::detail
