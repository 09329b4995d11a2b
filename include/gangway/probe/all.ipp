#pragma once

#include <gangway/probe/all.hpp>
#include <gangway/probe/detail/running_probe.hpp>

namespace gangway::detail::probing {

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

GANGWAY_INLINE inventory detect_concurrently(std::span<const any_probe> probes, const probe_context& context) {
  std::list<running_probe> running;
  for (const auto& each : probes) running.emplace_back(each, context);
  inventory found;
  for (auto& each : running) merge_into(found, each.result());
  return found;
}

}  // namespace gangway::detail::probing
