#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/tls_files.hpp>
#include <gangway/discovery/kubernetes_options.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::detail {
class kubernetes_informer;
struct pod;
}  // namespace gangway::detail

namespace gangway::discovery {

/// The pods of a Kubernetes Job, StatefulSet or Deployment, which elect their driver with a Lease. A host is named
/// after its pod, and is listed from when the pod has an IP address until it starts to terminate. It needs the target
/// `gangway::curl`.
class kubernetes : public rendezvous {
 public:
  explicit kubernetes(const kubernetes_options& options);
  kubernetes(kubernetes&& other) noexcept;
  kubernetes& operator=(kubernetes&& other) noexcept;
  ~kubernetes() override;

  /// Sorted by pod index.
  host_list discover(deadline until, const std::stop_token& cancel = {});

  rendezvous_entry enter(deadline until) override;

 private:
  host as_host(const detail::pod& pod) const;

  std::optional<detail::pod> find_self(const std::vector<detail::pod>& pods) const;

  [[noreturn]] void fail_enter_timeout(std::size_t listed) const;

  kubernetes_options options_;
  std::unique_ptr<detail::kubernetes_informer> informer_;
};

}  // namespace gangway::discovery

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/kubernetes.ipp>
#endif
