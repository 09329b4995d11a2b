#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/store/detail/etcd_client.hpp>

namespace gangway::detail {

/// A job's keys in etcd. Each is attached to the lease of the host that wrote it.
struct etcd_job_keys {
  std::string prefix;
  std::string hosts = prefix + "hosts/";   ///< Followed by `NAME/RANDOM`. The value is the number of slots.
  std::string driver = prefix + "driver";  ///< Holds the driver's `NAME/RANDOM` and addresses, separated by spaces.
};

/// Registers one host in etcd, keeps its lease alive, and takes part in the election of the driver.
///
/// A dead driver's key remains until its lease expires, and hosts that accepted it would wait forever. So the driver
/// rewrites its key whenever a host registers, and a host accepts only a driver key that is newer than its own key.
class etcd_registration {
 public:
  etcd_registration(const etcd_cluster& cluster, etcd_job_keys keys, const host& self, std::chrono::seconds lease);

  ~etcd_registration();

  /// Registers this host, and returns whether it was elected driver.
  bool enter(deadline until);

  void announce(const std::vector<std::string>& addresses, deadline until);

  /// Whether this host was elected, but its lease expired and another host now holds the driver key.
  bool is_replaced_by(const etcd_entry& driver) const { return is_driver_ && !is_ours(driver); }

  /// Whether that has ever happened, even if the other driver has exited since.
  bool lost_leadership() const { return lost_leadership_; }

  /// Whether etcd was recently unreachable. Other hosts may then need time to replace their expired leases.
  bool is_recovering(const std::vector<etcd_entry>& entries) const;

 private:
  std::string own_key() const { return keys_.hosts + identity_; }
  bool is_ours(const etcd_entry& driver) const { return driver.value.starts_with(identity_); }
  duration renewal_period() const { return duration{ttl_} / 3; }

  template <class Attempt>
  bool with_retries(deadline until, Attempt attempt) {
    const deadline limit = std::min<deadline>(until, outage_timeout_);
    return retry(limit, [&] { return attempt(limit); });
  }

  /// Returns false if it is not yet known who the driver is.
  bool try_election(deadline until);

  void renew(deadline until, const std::stop_token& cancel);

  /// Returns false, without writing, if another host holds the key.
  bool write_driver_key(deadline until, const std::stop_token& cancel);

  void keep_alive(const std::stop_token& stop);

  void start_keep_alive();

  void stop_keep_alive();

  etcd_client client_;
  const duration outage_timeout_;
  const etcd_job_keys keys_;
  const std::string identity_;
  const int slots_;
  const std::chrono::seconds ttl_;
  bool is_driver_ = false;
  std::string addresses_;

  // While the keep-alive thread runs, only it may use these and `client_`.
  std::int64_t lease_ = 0;
  std::int64_t own_key_revision_ = 0, last_read_revision_ = 0, driver_key_revision_ = 0;

  std::atomic<clock::time_point> recovering_until_{clock::time_point::min()};
  std::atomic<bool> lost_leadership_ = false;
  std::stop_source stop_;
  std::thread keep_alive_thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/etcd_registration.ipp>
#endif
