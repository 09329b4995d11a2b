#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/detail/kubernetes_mirror.hpp>
#include <gangway/discovery/kubernetes_options.hpp>
#include <gangway/discovery/policy.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::discovery {

/// The pods of a Kubernetes Job or StatefulSet, of which the one of index 0 drives. A host has its pod's name, and is
/// listed from when that has an address until it starts to terminate. It needs the target `gangway::curl`.
class kubernetes : public rendezvous {
 public:
  explicit kubernetes(const kubernetes_options& options);

  /// In the order of their indices.
  host_list discover(deadline until, const std::stop_token& cancel = {});

  rendezvous_entry enter(deadline until) override;

  /// The others learn the driver's address from Kubernetes.
  void announce(const std::vector<std::string>& /*addresses*/, deadline /*until*/) override {}

  std::vector<std::string> find_driver(deadline until) override;

 private:
  host as_host(const detail::pod& pod) const { return {pod.name, pod.slots.value_or(options_.slots)}; }

  std::optional<detail::pod> find_self(const std::vector<detail::pod>& pods) const;

  [[noreturn]] void explain_wait(const std::optional<detail::pod>& self, std::size_t listed) const;

  kubernetes_options options_;
  detail::kubernetes_mirror mirror_;
};

}  // namespace gangway::discovery

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/kubernetes.ipp>
#endif
