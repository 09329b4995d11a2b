#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/detail/arbiter.hpp>
#include <gangway/store/detail/etcd_client.hpp>

namespace gangway::detail {

/// Two keys, written in one transaction: `driver` names the host and ends with its lease, and `record` outlives it.
class etcd_arbiter final : public arbiter {
 public:
  etcd_arbiter(const etcd_cluster& cluster, const std::string& job_prefix, std::string host, std::chrono::seconds ttl);

  std::string name() const override { return "the etcd key " + record_key_; }
  duration lease() const override { return ttl_; }
  std::size_t max_record_bytes() const override { return 1'000'000; }  // By default a request may have 1.5 MiB.

  lease_state read(deadline until, const std::stop_token& cancel) override;
  void await_change(deadline until, const std::stop_token& cancel) override;
  std::optional<lease_state> write(const lease_state& seen, const std::string& record, bool takes_lease, deadline until,
                                   const std::stop_token& cancel) override;
  std::optional<lease_state> renew(const lease_state& own, deadline until, const std::stop_token& cancel) override;

 private:
  /// The record has a lease too, so that etcd does not keep one for every job name that was ever used.
  static constexpr std::chrono::hours record_ttl{24};

  struct etcd_lease {
    std::int64_t id = 0;
    clock::time_point renewed_at;
  };

  /// Renews the lease if it is older than `age`, or replaces it. Returns false if it was replaced.
  bool refresh(etcd_lease& lease, std::chrono::seconds ttl, duration age, deadline until,
               const std::stop_token& cancel);

  etcd_client client_;
  const std::string prefix_, driver_key_, record_key_, host_;
  const std::chrono::seconds ttl_;
  etcd_lease driver_lease_, record_lease_;
  std::int64_t last_read_revision_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/etcd_arbiter.ipp>
#endif
