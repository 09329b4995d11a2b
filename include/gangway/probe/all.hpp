#pragma once

#include <list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/context.hpp>
#include <gangway/probe/inventory.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway {
namespace detail::probing {

inventory detect_concurrently(std::span<const any_probe> probes, const probe_context& context);

}  // namespace detail::probing

namespace probe {

/// Runs several probes concurrently and merges the results. A probe that fails or hangs becomes a warning, and does not
/// affect the others. In a conflict the earlier probe wins, except that a second vendor's devices of the same kind are
/// kept under the name `KIND_vendor`.
template <probe_policy... Probes>
class all {
 public:
  all() : probes_{any_probe{Probes{}}...} {}
  explicit all(Probes... probes)
    requires(sizeof...(Probes) > 0)
      : probes_{any_probe{std::move(probes)}...} {}

  inventory detect(const probe_context& context) const {
    return detail::probing::detect_concurrently(probes_, context);
  }

 private:
  std::vector<any_probe> probes_;
};

}  // namespace probe
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/all.ipp>
#endif
