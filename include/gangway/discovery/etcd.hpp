#pragma once

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/discovery/policy.hpp>
#include <gangway/store/etcd_cluster.hpp>

namespace gangway::detail {
class etcd_client;
class etcd_registration;
}  // namespace gangway::detail

namespace gangway::discovery {

struct etcd_options {
  int slots = 1;
  std::string host;  ///< This host's name in the job; the machine's host name by default. It need not resolve.
  /// How long a dead host stays listed, and a dead driver stays elected. It is rounded up to seconds.
  duration lease = std::chrono::seconds{10};
};

/// The hosts that have registered in etcd under one job name. They elect their driver there, and another if it is lost.
/// It needs the target `gangway::curl`.
class etcd : public rendezvous {
 public:
  etcd(const etcd_cluster& cluster, std::string_view job, const etcd_options& options = {});
  etcd(etcd&& other) noexcept;
  etcd& operator=(etcd&& other) noexcept;
  ~etcd() override;

  /// Sorted by name.
  host_list discover(deadline until, const std::stop_token& cancel = {});

  rendezvous_entry enter(deadline until) override;

 private:
  etcd_cluster cluster_;
  std::unique_ptr<detail::etcd_client> client_;
  std::string prefix_;  ///< Of the job's keys.
  host self_;
  std::chrono::seconds lease_;
  std::map<std::string, host> known_;  ///< By lower-case name.
  std::unique_ptr<detail::etcd_registration> registration_;
};

}  // namespace gangway::discovery

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/etcd.ipp>
#endif
