#pragma once

#include <utility>

#include <fmt/format.h>

#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/etcd_arbiter.hpp>

namespace gangway::detail {

GANGWAY_INLINE etcd_arbiter::etcd_arbiter(const etcd_cluster& cluster, const std::string& job_prefix, std::string host,
                                          std::chrono::seconds ttl)
    : client_{cluster},
      prefix_{job_prefix + "election/"},
      driver_key_{prefix_ + "driver"},
      record_key_{prefix_ + "record"},
      host_{std::move(host)},
      ttl_{ttl} {}

GANGWAY_INLINE lease_state etcd_arbiter::read(deadline until, const std::stop_token& cancel) {
  const json_value reply = client_.call("kv/range", etcd_prefix_range(prefix_), until, cancel);
  last_read_revision_ = etcd_revision(reply);
  lease_state state;
  for (etcd_entry& entry : etcd_entries(reply)) {
    if (entry.key == driver_key_) state.is_held = true;
    if (entry.key != record_key_) continue;
    state.record = std::move(entry.value);
    state.version = std::to_string(entry.mod_revision);
  }
  return state;
}

GANGWAY_INLINE void etcd_arbiter::await_change(deadline until, const std::stop_token& cancel) {
  client_.await_change(etcd_prefix_range(prefix_), last_read_revision_, until, cancel);
}

GANGWAY_INLINE std::optional<lease_state> etcd_arbiter::write(const lease_state& seen, const std::string& record,
                                                              bool takes_lease, deadline until,
                                                              const std::stop_token& cancel) {
  client_.stop_watching();  // Nobody would read this host's own writes from the watch.
  refresh(record_lease_, record_ttl, record_ttl / 24, until, cancel);
  if (takes_lease) refresh(driver_lease_, ttl_, duration{ttl_} / 10, until, cancel);
  const std::string operations =
      fmt::format("{},{}", etcd_op("put", etcd_put(record_key_, record, record_lease_.id)),
                  takes_lease ? etcd_op("put", etcd_put(driver_key_, host_, driver_lease_.id))
                              : etcd_op("delete_range", etcd_key(driver_key_)));
  const auto revision = parse_integer<std::int64_t>(seen.version).value_or(0);
  try {
    const json_value reply =
        client_.call("kv/txn", etcd_if_unchanged(record_key_, revision, operations), until, cancel);
    if (!etcd_flag(reply, "succeeded")) return std::nullopt;
    return lease_state{record, std::to_string(etcd_revision(reply)), takes_lease};
  } catch (const error& failure) {
    if (failure.code() != errc::out_of_range) throw;
    driver_lease_ = record_lease_ = {};  // One of them has expired, or was revoked.
    return std::nullopt;
  }
}

GANGWAY_INLINE std::optional<lease_state> etcd_arbiter::renew(const lease_state& own, deadline until,
                                                              const std::stop_token& cancel) {
  if (!refresh(driver_lease_, ttl_, duration::zero(), until, cancel)) return std::nullopt;
  if (!refresh(record_lease_, record_ttl, record_ttl / 24, until, cancel)) return std::nullopt;
  lease_state now = read(until, cancel);
  return now.is_held && now.version == own.version ? std::optional{std::move(now)} : std::nullopt;
}

GANGWAY_INLINE bool etcd_arbiter::refresh(etcd_lease& lease, std::chrono::seconds ttl, duration age, deadline until,
                                          const std::stop_token& cancel) {
  const auto now = clock::now();
  if (lease.id != 0 && now - lease.renewed_at < age) return true;
  const bool is_alive = lease.id != 0 && client_.renew_lease(lease.id, until, cancel);
  lease = {is_alive ? lease.id : client_.grant_lease(ttl, until, cancel), now};
  return is_alive;
}

}  // namespace gangway::detail
