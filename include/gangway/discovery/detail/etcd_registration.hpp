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
  etcd_registration(const etcd_cluster& cluster, etcd_job_keys keys, const host& self, std::chrono::seconds lease)
      : client_{cluster},
        outage_timeout_{cluster.outage_timeout},
        keys_{std::move(keys)},
        identity_{fmt::format("{}/{}", self.name, random_name())},
        slots_{self.slots},
        life_{lease} {}

  ~etcd_registration() {
    stop_keeping();
    try {
      if (lease_ != 0) client_.call("lease/revoke", lease_field(), std::chrono::seconds{2}, {});
    } catch (const error&) {  // Ignored: the lease then runs out.
    }
  }

  /// Whether this host is to drive.
  bool enter(deadline until) {
    while (!persist(until, [&](deadline limit) { return settle_who_drives(limit); })) {
      if (until.passed()) fail(errc::timed_out, "the driver in etcd's key {} neither answers nor lapses", keys_.seat);
    }
    client_.stop_watching();
    start_keeping();
    return drives_;
  }

  void announce(const std::vector<std::string>& addresses, deadline until) {
    if (!drives_) fail(errc::invalid_argument, "only the host that drives has addresses to announce");
    stop_keeping();
    addresses_ = fmt::format(" {}", fmt::join(addresses, " "));
    const bool seated = persist(until, [&](deadline limit) {
      renew(limit, {});
      return take_seat(limit, {});
    });
    if (!seated) fail(errc::mismatch, "another host has become the driver in etcd's key {}", keys_.seat);
    start_keeping();
  }

  /// Whether this host drives, but lost its lease for so long that another took the seat.
  bool is_deposed_by(const etcd_entry& seat) const { return drives_ && !is_ours(seat); }

  /// The same for good, even if the other's run has ended since.
  bool was_deposed() const { return deposed_; }

  /// Whether etcd was lately out of reach, as it may have been for the others, who then need time to register again.
  bool was_cut_off(const std::vector<etcd_entry>& entries) const {
    return clock::now() < doubtful_until_.load() || !std::ranges::count(entries, own_key(), &etcd_entry::key);
  }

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
  bool settle_who_drives(deadline until) {
    renew(until, {});
    drives_ = take_seat(until, {});
    if (drives_ || seat_written_ > registered_) return true;
    client_.await_change(etcd_key(keys_.seat), looked_, std::min<deadline>(until, renewal_period()), {});
    return false;
  }

  void renew(deadline until, const std::stop_token& cancel) {
    // For a lease that has run out, etcd answers as usual but gives no time.
    if (lease_ != 0 &&
        etcd_number(client_.call("lease/keepalive", lease_field(), until, cancel)["result"], "TTL") <= 0) {
      doubtful_until_ = clock::now() + life_;
      lease_ = registered_ = 0;
    }
    if (lease_ == 0) lease_ = client_.grant_lease(life_, until, cancel);
    if (registered_ == 0) {
      const auto entry = etcd_put(own_key(), std::to_string(slots_), lease_);
      registered_ = etcd_revision(client_.call("kv/put", entry, until, cancel));
    }
  }

  /// Writes the seat unless it is another's.
  bool take_seat(deadline until, const std::stop_token& cancel) {
    while (true) {
      const auto reply = client_.call("kv/range", etcd_key(keys_.seat), until, cancel);
      const etcd_entry seat = only_etcd_entry(reply);
      looked_ = etcd_revision(reply);
      seat_written_ = seat.written;
      if (seat.written != 0 && !is_ours(seat)) return false;
      const auto write = etcd_step("put", etcd_put(keys_.seat, identity_ + addresses_, lease_));
      const auto outcome = client_.call("kv/txn", etcd_if_unchanged(keys_.seat, seat.written, write), until, cancel);
      if (etcd_flag(outcome, "succeeded")) return true;
    }
  }

  void keep(const std::stop_token& stop) {
    for (bool must_write_seat = false; !stop.stop_requested();) {
      try {
        const deadline next{renewal_period()};
        renew(next, stop);
        if (!drives_ || deposed_) {
          rest(next, stop);
          continue;
        }
        deposed_ = (must_write_seat || looked_ < registered_) && !take_seat(next, stop);
        must_write_seat = client_.await_change(etcd_folder(keys_.hosts), looked_, next, stop);
      } catch (const error&) {
        if (stop.stop_requested()) return;
        doubtful_until_ = clock::now() + life_;
        must_write_seat = true;
        rest(std::chrono::milliseconds{200}, stop);
      }
    }
  }

  void start_keeping() {
    stop_ = {};
    keeper_ = background_thread([this] { keep(stop_.get_token()); });
  }

  void stop_keeping() {
    stop_.request_stop();
    if (keeper_.joinable()) keeper_.join();
  }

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
