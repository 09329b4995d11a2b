#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/discovery/detail/etcd_registration.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::discovery {

struct etcd_options {
  int slots = 1;
  std::string host;  ///< The machine's own name by default. It need not resolve.
  /// How long a host that has died stays listed, and a dead driver keeps its place. It is rounded up to seconds.
  duration lease = std::chrono::seconds{10};
};

/// The hosts that have registered in etcd under one job's name. The first to come drives. It needs the target
/// `gangway::curl`.
class etcd : public rendezvous {
 public:
  etcd(const etcd_cluster& cluster, std::string_view job, const etcd_options& options = {});

  /// In the order of their names.
  host_list discover(deadline until, const std::stop_token& cancel = {});

  rendezvous_entry enter(deadline until) override;

  void announce(const std::vector<std::string>& addresses, deadline until) override;

  std::vector<std::string> find_driver(deadline until) override;

 private:
  host host_in(const detail::etcd_entry& entry) const;

  etcd_cluster cluster_;
  detail::etcd_client client_;
  detail::etcd_job_keys keys_;
  host self_;
  std::chrono::seconds lease_;
  std::map<std::string, host> known_;
  std::unique_ptr<detail::etcd_registration> registration_;
};

}  // namespace gangway::discovery

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/etcd.ipp>
#endif
