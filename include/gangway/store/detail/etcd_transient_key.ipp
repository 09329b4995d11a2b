#pragma once

#include <algorithm>
#include <utility>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/store/detail/etcd_transient_key.hpp>

namespace gangway::detail {

GANGWAY_INLINE etcd_transient_key::etcd_transient_key(const etcd_cluster& cluster, std::string path, std::string value)
    : client_{cluster}, outage_timeout_{cluster.outage_timeout}, path_{std::move(path)}, value_{std::move(value)} {}

GANGWAY_INLINE etcd_transient_key::~etcd_transient_key() {
  stop_.request_stop();
  if (thread_.joinable()) thread_.join();
  client_.revoke_lease(lease_);
}

GANGWAY_INLINE std::string etcd_transient_key::claim() {
  const deadline until{ttl + std::min<duration>(outage_timeout_, std::chrono::hours{24})};
  for (std::int64_t first_seen = 0;;) {
    const deadline limit{outage_timeout_};
    const etcd_entry found = retry(limit, [&] { return write(limit, {}); });
    if (found.lease == lease_) {
      claimed_at_ = found.mod_revision;
      client_.stop_watching();
      thread_ = background_thread([this] { keep_writing(stop_.get_token()); });
      return value_;
    }
    if (first_seen == 0) first_seen = found.mod_revision;
    if (found.lease == 0 || found.mod_revision != first_seen || until.passed()) return found.value;
    client_.await_change(etcd_key(path_), found.mod_revision, std::chrono::seconds{1}, {});
  }
}

GANGWAY_INLINE etcd_entry etcd_transient_key::write(deadline until, const std::stop_token& cancel) {
  if (lease_ == 0 || !client_.renew_lease(lease_, until, cancel)) lease_ = client_.grant_lease(ttl, until, cancel);
  while (true) {
    etcd_entry found = only_etcd_entry(client_.call("kv/range", etcd_key(path_), until, cancel));
    if (!found.value.empty() && found.lease != lease_) return found;
    const auto put = etcd_op("put", etcd_put(path_, value_, lease_));
    const auto reply = client_.call("kv/txn", etcd_if_unchanged(path_, found.mod_revision, put), until, cancel);
    if (etcd_flag(reply, "succeeded")) return {path_, value_, etcd_revision(reply), lease_};
  }
}

GANGWAY_INLINE void etcd_transient_key::keep_writing(const std::stop_token& stop) {
  // Often at first, since the members of a group usually arrive close together.
  for (duration pause = std::chrono::milliseconds{20};; pause = std::min(2 * pause, duration{ttl} / 5)) {
    sleep_until(jittered(pause), stop);
    if (stop.stop_requested()) return;
    try {
      write(ttl, stop);
    } catch (const error&) {  // Ignored: the next write restores the key, should its lease expire meanwhile.
    }
  }
}

}  // namespace gangway::detail
