#pragma once

#include <algorithm>

#include <fmt/format.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/discovery/detail/etcd_registration.hpp>

namespace gangway::detail {

GANGWAY_INLINE etcd_registration::etcd_registration(const etcd_cluster& cluster, const std::string& prefix,
                                                    const host& self, std::chrono::seconds lease, deadline until)
    : key_{fmt::format("{}{}/{}", prefix, self.name, etcd_unique_id())},
      slots_{self.slots},
      ttl_{lease},
      client_{cluster} {
  until = std::min<deadline>(until, cluster.outage_timeout);
  retry(until, [&] { renew(until, {}); });
  thread_ = background_thread([this] { keep_alive(stop_.get_token()); });
}

GANGWAY_INLINE etcd_registration::~etcd_registration() {
  stop_.request_stop();
  thread_.join();
  client_.revoke_lease(lease_);
}

GANGWAY_INLINE bool etcd_registration::is_recovering(const std::vector<etcd_entry>& entries) const {
  return clock::now() < recovering_until_.load() || !std::ranges::count(entries, key_, &etcd_entry::key);
}

GANGWAY_INLINE void etcd_registration::renew(deadline until, const std::stop_token& cancel) {
  if (lease_ != 0 && !client_.renew_lease(lease_, until, cancel)) {
    recovering_until_ = clock::now() + ttl_;
    lease_ = 0;
    is_listed_ = false;
  }
  if (lease_ == 0) lease_ = client_.grant_lease(ttl_, until, cancel);
  if (!is_listed_) client_.call("kv/put", etcd_put(key_, std::to_string(slots_), lease_), until, cancel);
  is_listed_ = true;
}

GANGWAY_INLINE void etcd_registration::keep_alive(const std::stop_token& stop) {
  const duration period = duration{ttl_} / 3;
  for (deadline next{period}; sleep_until(next, stop), !stop.stop_requested();) {
    try {
      next = period;
      renew(next, stop);
    } catch (const error&) {
      recovering_until_ = clock::now() + ttl_;
      next = jittered(std::chrono::milliseconds{300});
    }
  }
}

}  // namespace gangway::detail
