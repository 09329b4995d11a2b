#pragma once

#include <list>
#include <string>
#include <utility>
#include <vector>

#include <gangway/probe/detail/running_probe.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway {
namespace detail::probing {

inline void merge_into(inventory& whole, inventory part) {
  for (auto& pool : part.pools) {
    // One collective cannot span two vendors' devices, so they must not pass as one resource.
    if (const auto* first = whole.pool(pool.kind); first != nullptr && first->vendor != pool.vendor) {
      pool.kind += '_' + pool.vendor;
    }
    if (whole.pool(pool.kind) == nullptr) whole.pools.push_back(std::move(pool));
  }
  whole.amounts.merge(part.amounts);
  whole.labels.merge(part.labels);
  whole.warnings.insert(whole.warnings.end(), part.warnings.begin(), part.warnings.end());
}

}  // namespace detail::probing

namespace probe {

/// Several probes at once. One that fails or hangs becomes a warning and costs the others nothing.
/// Where two disagree the earlier wins, but another vendor's devices of the same kind become `KIND_vendor`.
template <probe_policy... Probes>
class all {
 public:
  all() : probes_{any_probe{Probes{}}...} {}
  explicit all(Probes... probes)
    requires(sizeof...(Probes) > 0)
      : probes_{any_probe{std::move(probes)}...} {}

  inventory detect(const probe_context& context) const {
    std::list<detail::probing::running_probe> running;
    for (const auto& each : probes_) running.emplace_back(each, context);
    inventory found;
    for (auto& each : running) detail::probing::merge_into(found, each.answer());
    return found;
  }

 private:
  std::vector<any_probe> probes_;
};

}  // namespace probe
}  // namespace gangway
