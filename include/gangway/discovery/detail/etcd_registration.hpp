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

/// A job's keys in etcd. Each lives by the lease of the host that wrote it.
struct etcd_job_keys {
  std::string folder;
  std::string hosts = folder + "hosts/";  ///< Then `NAME/RANDOM`, whose value is the number of slots.
  std::string seat = folder + "driver";   ///< The driver's `NAME/RANDOM` and then its addresses, with spaces between.
};

/// Keeps one host listed, and in the driver's seat if it won that.
///
/// A dead driver's seat stays taken until its lease runs out, and hosts that deferred to it would wait for ever. So a
/// driver writes its seat again whenever a host registers, and a host defers only to a seat written after it came.
class etcd_registration {
 public:
  etcd_registration(const etcd_cluster& cluster, etcd_job_keys keys, const host& self, std::chrono::seconds lease);

  ~etcd_registration();

  /// Whether this host is to drive.
  bool enter(deadline until);

  void announce(const std::vector<std::string>& addresses, deadline until);

  /// Whether this host drives, but lost its lease for so long that another took the seat.
  bool is_deposed_by(const etcd_entry& seat) const { return drives_ && !is_ours(seat); }

  /// The same for good, even if the other's run has ended since.
  bool was_deposed() const { return deposed_; }

  /// Whether etcd was lately out of reach, as it may have been for the others, who then need time to register again.
  bool was_cut_off(const std::vector<etcd_entry>& entries) const;

 private:
  std::string own_key() const { return keys_.hosts + identity_; }
  std::string lease_field() const { return fmt::format(R"("ID":"{}")", lease_); }
  bool is_ours(const etcd_entry& seat) const { return seat.value.starts_with(identity_); }
  duration renewal_period() const { return duration{life_} / 3; }

  template <class Attempt>
  bool persist(deadline until, Attempt attempt) {
    const deadline limit = std::min<deadline>(until, outage_timeout_);
    return retry(limit, [&] { return attempt(limit); });
  }

  /// False if that is not yet known.
  bool settle_who_drives(deadline until);

  void renew(deadline until, const std::stop_token& cancel);

  /// Writes the seat unless it is another's.
  bool take_seat(deadline until, const std::stop_token& cancel);

  void keep(const std::stop_token& stop);

  void start_keeping();

  void stop_keeping();

  etcd_client client_;
  const duration outage_timeout_;
  const etcd_job_keys keys_;
  const std::string identity_;
  const int slots_;
  const std::chrono::seconds life_;
  bool drives_ = false;
  std::string addresses_;

  // The keeper has these, and the client, to itself while it runs.
  std::int64_t lease_ = 0;
  std::int64_t registered_ = 0, looked_ = 0, seat_written_ = 0;  ///< Revisions.

  std::atomic<clock::time_point> doubtful_until_{clock::time_point::min()};
  std::atomic<bool> deposed_ = false;
  std::stop_source stop_;
  std::thread keeper_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/etcd_registration.ipp>
#endif
