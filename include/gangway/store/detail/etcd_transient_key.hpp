#pragma once

#include <chrono>
#include <cstdint>
#include <stop_token>
#include <string>
#include <thread>

#include <gangway/core/detail/config.hpp>
#include <gangway/store/detail/etcd_client.hpp>

namespace gangway::detail {

/// A key in etcd that lasts only as long as this object, even if the process is killed.
///
/// A dead holder's key stays until its lease expires. So that others need not trust it meanwhile, a live holder keeps
/// writing its key again: a write that is newer than the reader's own arrival proves that the holder lives.
class etcd_transient_key {
 public:
  etcd_transient_key(const etcd_cluster& cluster, std::string path, std::string value);
  ~etcd_transient_key();

  /// Takes the key, unless a live process has it. Waits out the lease of a dead one. Returns the key's value.
  std::string claim();

  /// The revision at which this object took the key, or 0 if it has not.
  std::int64_t claimed_at() const { return claimed_at_; }

 private:
  static constexpr std::chrono::seconds ttl{5};

  /// Renews or replaces the lease, and writes the key unless another process has it. Returns the key as it is then.
  etcd_entry write(deadline until, const std::stop_token& cancel);

  void keep_writing(const std::stop_token& stop);

  etcd_client client_;  ///< While the thread runs, only it may use this and `lease_`.
  const duration outage_timeout_;
  const std::string path_, value_;
  std::int64_t lease_ = 0, claimed_at_ = 0;
  std::stop_source stop_;
  std::thread thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/etcd_transient_key.ipp>
#endif
