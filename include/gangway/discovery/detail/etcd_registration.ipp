#pragma once

#include <gangway/discovery/detail/etcd_registration.hpp>

namespace gangway::detail {

GANGWAY_INLINE etcd_registration::etcd_registration(const etcd_cluster& cluster, etcd_job_keys keys, const host& self,
                                                    std::chrono::seconds lease)
    : client_{cluster},
      outage_timeout_{cluster.outage_timeout},
      keys_{std::move(keys)},
      identity_{fmt::format("{}/{}", self.name, random_name())},
      slots_{self.slots},
      life_{lease} {}

GANGWAY_INLINE etcd_registration::~etcd_registration() {
  stop_keeping();
  try {
    if (lease_ != 0) client_.call("lease/revoke", lease_field(), std::chrono::seconds{2}, {});
  } catch (const error&) {  // Ignored: the lease then runs out.
  }
}

GANGWAY_INLINE bool etcd_registration::enter(deadline until) {
  while (!persist(until, [&](deadline limit) { return settle_who_drives(limit); })) {
    if (until.passed()) fail(errc::timed_out, "the driver in etcd's key {} neither answers nor lapses", keys_.seat);
  }
  client_.stop_watching();
  start_keeping();
  return drives_;
}

GANGWAY_INLINE void etcd_registration::announce(const std::vector<std::string>& addresses, deadline until) {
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

GANGWAY_INLINE bool etcd_registration::was_cut_off(const std::vector<etcd_entry>& entries) const {
  return clock::now() < doubtful_until_.load() || !std::ranges::count(entries, own_key(), &etcd_entry::key);
}

GANGWAY_INLINE bool etcd_registration::settle_who_drives(deadline until) {
  renew(until, {});
  drives_ = take_seat(until, {});
  if (drives_ || seat_written_ > registered_) return true;
  client_.await_change(etcd_key(keys_.seat), looked_, std::min<deadline>(until, renewal_period()), {});
  return false;
}

GANGWAY_INLINE void etcd_registration::renew(deadline until, const std::stop_token& cancel) {
  // For a lease that has run out, etcd answers as usual but gives no time.
  if (lease_ != 0 && etcd_number(client_.call("lease/keepalive", lease_field(), until, cancel)["result"], "TTL") <= 0) {
    doubtful_until_ = clock::now() + life_;
    lease_ = registered_ = 0;
  }
  if (lease_ == 0) lease_ = client_.grant_lease(life_, until, cancel);
  if (registered_ == 0) {
    const auto entry = etcd_put(own_key(), std::to_string(slots_), lease_);
    registered_ = etcd_revision(client_.call("kv/put", entry, until, cancel));
  }
}

GANGWAY_INLINE bool etcd_registration::take_seat(deadline until, const std::stop_token& cancel) {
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

GANGWAY_INLINE void etcd_registration::keep(const std::stop_token& stop) {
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

GANGWAY_INLINE void etcd_registration::start_keeping() {
  stop_ = {};
  keeper_ = background_thread([this] { keep(stop_.get_token()); });
}

GANGWAY_INLINE void etcd_registration::stop_keeping() {
  stop_.request_stop();
  if (keeper_.joinable()) keeper_.join();
}

}  // namespace gangway::detail
