#pragma once

#include <gangway/store/etcd.hpp>

namespace gangway::store {

GANGWAY_INLINE etcd::etcd(const etcd_cluster& cluster, std::string_view name)
    : client_{cluster}, outage_timeout_{cluster.outage_timeout}, folder_{detail::etcd_folder_for("store", name)} {}

GANGWAY_INLINE void etcd::set(std::string_view key, std::string_view value) {
  call("kv/put", detail::etcd_put(path_of(key, value), value));
}

GANGWAY_INLINE std::optional<std::string> etcd::get(std::string_view key, deadline until) {
  const std::string wanted = detail::etcd_key(path_of(key));
  while (true) {
    const auto reply = call("kv/range", wanted);
    if (auto found = value_of(detail::only_etcd_entry(reply))) {
      client_.stop_watching();
      return found;
    }
    if (until.passed()) return std::nullopt;
    const deadline look_again = std::min<deadline>(until, std::chrono::seconds{1});
    const bool changed = client_.await_change(wanted, detail::etcd_revision(reply), look_again, {});
    if (!changed && until.passed()) return std::nullopt;
  }
}

GANGWAY_INLINE std::int64_t etcd::add(std::string_view key, std::int64_t amount) {
  std::int64_t total = 0;
  update(path_of(key), [&](const contents& before) -> contents {
    detail::store_table scratch;  // knows what a count is
    if (before) scratch.set(key, *before);
    total = scratch.add(key, amount);
    return std::to_string(total);
  });
  return total;
}

GANGWAY_INLINE std::string etcd::claim(std::string_view key, std::string_view value) {
  const auto winner = [&](const contents& before) { return before && !before->empty() ? *before : std::string{value}; };
  return winner(update(path_of(key, value), winner));
}

GANGWAY_INLINE bool etcd::erase(std::string_view key) {
  return update(path_of(key), [](const contents& /*before*/) { return std::nullopt; }).has_value();
}

GANGWAY_INLINE etcd::contents etcd::value_of(detail::etcd_entry entry) {
  return entry.written == 0 ? contents{} : contents{std::move(entry.value)};
}

GANGWAY_INLINE std::string etcd::path_of(std::string_view key, std::string_view value) const {
  detail::check_store_entry(key);
  if (value.size() > longest_value) {
    detail::fail(errc::invalid_argument, "etcd takes values of up to {} bytes, not {}", longest_value, value.size());
  }
  return fmt::format("{}keys/{}", folder_, key);
}

GANGWAY_INLINE detail::json_value etcd::call(std::string_view method, std::string_view fields) {
  const deadline until{outage_timeout_};
  return detail::retry(until, [&] { return client_.call(method, fields, until, {}); });
}

GANGWAY_INLINE std::int64_t etcd::receipt_lease() {
  if (lease_ == 0 || lease_good_until_.passed()) {
    const deadline until{outage_timeout_};
    const auto life = std::chrono::ceil<std::chrono::seconds>(3 * std::min<duration>(outage_timeout_, longest_receipt));
    lease_ = detail::retry(until, [&] { return client_.grant_lease(life, until, {}); });
    lease_good_until_ = life / 3;
  }
  return lease_;
}

}  // namespace gangway::store
