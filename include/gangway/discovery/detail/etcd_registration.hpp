#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/store/detail/etcd_client.hpp>

namespace gangway::detail {

/// Lists one host in etcd for as long as this object lives: a key `NAME/RANDOM` that holds its number of slots, under a
/// lease that a thread renews.
class etcd_registration {
 public:
  etcd_registration(const etcd_cluster& cluster, const std::string& prefix, const host& self,
                    std::chrono::seconds lease, deadline until);

  ~etcd_registration();

  /// Whether etcd was recently unreachable. Other hosts may then need time to replace their expired leases.
  bool is_recovering(const std::vector<etcd_entry>& entries) const;

 private:
  void renew(deadline until, const std::stop_token& cancel);

  void keep_alive(const std::stop_token& stop);

  const std::string key_;
  const int slots_;
  const std::chrono::seconds ttl_;

  // While the thread runs, only it may use these three.
  etcd_client client_;
  std::int64_t lease_ = 0;
  bool is_listed_ = false;

  std::atomic<clock::time_point> recovering_until_{clock::time_point::min()};
  std::stop_source stop_;
  std::thread thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/etcd_registration.ipp>
#endif
