#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/discovery/detail/etcd_registration.hpp>

namespace gangway::detail {

GANGWAY_INLINE etcd_registration::etcd_registration(const etcd_cluster& cluster, etcd_job_keys keys, const host& self,
                                                    std::chrono::seconds lease)
    : client_{cluster},
      outage_timeout_{cluster.outage_timeout},
      keys_{std::move(keys)},
      identity_{fmt::format("{}/{}", self.name, etcd_unique_id())},
      slots_{self.slots},
      ttl_{lease} {}

GANGWAY_INLINE etcd_registration::~etcd_registration() {
  stop_keep_alive();
  client_.revoke_lease(lease_);
}

GANGWAY_INLINE bool etcd_registration::enter(deadline until) {
  while (!with_retries(until, [&](deadline limit) { return try_election(limit); })) {
    if (until.passed())
      fail(errc::timed_out,
           "timed out: the driver registered at etcd key {} is unresponsive, and its lease has not expired",
           keys_.driver);
  }
  client_.stop_watching();
  start_keep_alive();
  return is_driver_;
}

GANGWAY_INLINE void etcd_registration::announce(const std::vector<std::string>& addresses, deadline until) {
  if (!is_driver_) fail(errc::invalid_argument, "etcd discovery: only the driver's host may call announce()");
  stop_keep_alive();
  addresses_ = fmt::format(" {}", fmt::join(addresses, " "));
  const bool is_driver = with_retries(until, [&](deadline limit) {
    renew(limit, {});
    return write_driver_key(limit, {});
  });
  if (!is_driver) fail(errc::mismatch, "another host has become the driver, at etcd key {}", keys_.driver);
  start_keep_alive();
}

GANGWAY_INLINE bool etcd_registration::is_recovering(const std::vector<etcd_entry>& entries) const {
  return clock::now() < recovering_until_.load() || !std::ranges::count(entries, own_key(), &etcd_entry::key);
}

GANGWAY_INLINE bool etcd_registration::try_election(deadline until) {
  renew(until, {});
  is_driver_ = write_driver_key(until, {});
  if (is_driver_ || driver_key_revision_ > own_key_revision_) return true;
  client_.await_change(etcd_key(keys_.driver), last_read_revision_, std::min<deadline>(until, renewal_period()), {});
  return false;
}

GANGWAY_INLINE void etcd_registration::renew(deadline until, const std::stop_token& cancel) {
  if (lease_ != 0 && !client_.renew_lease(lease_, until, cancel)) {
    recovering_until_ = clock::now() + ttl_;
    lease_ = own_key_revision_ = 0;
  }
  if (lease_ == 0) lease_ = client_.grant_lease(ttl_, until, cancel);
  if (own_key_revision_ == 0) {
    const auto entry = etcd_put(own_key(), std::to_string(slots_), lease_);
    own_key_revision_ = etcd_revision(client_.call("kv/put", entry, until, cancel));
  }
}

GANGWAY_INLINE bool etcd_registration::write_driver_key(deadline until, const std::stop_token& cancel) {
  while (true) {
    const auto reply = client_.call("kv/range", etcd_key(keys_.driver), until, cancel);
    const etcd_entry driver = only_etcd_entry(reply);
    last_read_revision_ = etcd_revision(reply);
    driver_key_revision_ = driver.mod_revision;
    if (driver.mod_revision != 0 && !is_ours(driver)) return false;
    const auto write = etcd_op("put", etcd_put(keys_.driver, identity_ + addresses_, lease_));
    const auto outcome =
        client_.call("kv/txn", etcd_if_unchanged(keys_.driver, driver.mod_revision, write), until, cancel);
    if (etcd_flag(outcome, "succeeded")) return true;
  }
}

GANGWAY_INLINE void etcd_registration::keep_alive(const std::stop_token& stop) {
  for (bool must_rewrite = false; !stop.stop_requested();) {
    try {
      const deadline next{renewal_period()};
      renew(next, stop);
      if (!is_driver_ || lost_leadership_) {
        sleep_until(next, stop);
        continue;
      }
      lost_leadership_ = (must_rewrite || last_read_revision_ < own_key_revision_) && !write_driver_key(next, stop);
      must_rewrite = client_.await_change(etcd_prefix_range(keys_.hosts), last_read_revision_, next, stop);
    } catch (const error&) {
      if (stop.stop_requested()) return;
      recovering_until_ = clock::now() + ttl_;
      must_rewrite = true;
      sleep_until(jittered(std::chrono::milliseconds{300}), stop);
    }
  }
}

GANGWAY_INLINE void etcd_registration::start_keep_alive() {
  stop_ = {};
  keep_alive_thread_ = background_thread([this] { keep_alive(stop_.get_token()); });
}

GANGWAY_INLINE void etcd_registration::stop_keep_alive() {
  stop_.request_stop();
  if (keep_alive_thread_.joinable()) keep_alive_thread_.join();
}

}  // namespace gangway::detail
