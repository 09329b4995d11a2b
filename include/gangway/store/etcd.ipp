#pragma once

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/store/detail/etcd_client.hpp>
#include <gangway/store/detail/etcd_transient_key.hpp>
#include <gangway/store/detail/table.hpp>
#include <gangway/store/etcd.hpp>

namespace gangway::detail {

inline std::optional<std::string> etcd_value(etcd_entry entry) {
  return entry.mod_revision == 0 ? std::nullopt : std::optional{std::move(entry.value)};
}

}  // namespace gangway::detail

namespace gangway::store {

GANGWAY_INLINE etcd::etcd(const etcd_cluster& cluster, std::string_view name)
    : cluster_{cluster},
      client_{std::make_unique<detail::etcd_client>(cluster)},
      prefix_{detail::etcd_prefix_for("store", name)},
      receipt_key_{prefix_ + "receipts/" + detail::etcd_unique_id()} {}

GANGWAY_INLINE etcd::etcd(etcd&& other) noexcept = default;
GANGWAY_INLINE etcd& etcd::operator=(etcd&& other) noexcept = default;
GANGWAY_INLINE etcd::~etcd() = default;

GANGWAY_INLINE void etcd::set(std::string_view key, std::string_view value) {
  call("kv/put", detail::etcd_put(path_of(key, value), value));
}

GANGWAY_INLINE std::optional<std::string> etcd::get(std::string_view key, deadline until) {
  const std::string wanted = detail::etcd_key(path_of(key));
  while (true) {
    const auto reply = call("kv/range", wanted);
    detail::etcd_entry found = detail::only_etcd_entry(reply);
    const bool may_be_stale =
        found.lease != 0 && found.mod_revision < last_claimed_at_ && !transient_keys_.contains(key);
    if (found.mod_revision != 0 && !may_be_stale) {
      client_->stop_watching();
      return std::move(found.value);
    }
    if (until.passed()) return std::nullopt;
    const deadline next_poll = std::min<deadline>(until, std::chrono::seconds{1});
    const bool changed = client_->await_change(wanted, detail::etcd_revision(reply), next_poll, {});
    if (!changed && until.passed()) return std::nullopt;
  }
}

GANGWAY_INLINE std::int64_t etcd::add(std::string_view key, std::int64_t amount) {
  std::int64_t total = 0;
  update(path_of(key), [&](const contents& before) -> contents {
    detail::store_table scratch;  // Parses the number and checks for overflow, as in the other stores.
    if (before) scratch.set(key, *before);
    total = scratch.add(key, amount);
    return std::to_string(total);
  });
  return total;
}

GANGWAY_INLINE std::string etcd::claim(std::string_view key, std::string_view value) {
  if (key.starts_with("gangway/") && !transient_keys_.contains(key)) {
    auto held = std::make_unique<detail::etcd_transient_key>(cluster_, path_of(key, value), std::string{value});
    std::string result = held->claim();
    if (held->claimed_at() == 0) return result;
    last_claimed_at_ = held->claimed_at();
    transient_keys_.emplace(key, std::move(held));
    return result;
  }
  const auto winner = [&](const contents& before) { return before && !before->empty() ? *before : std::string{value}; };
  return winner(update(path_of(key, value), winner));
}

GANGWAY_INLINE bool etcd::erase(std::string_view key) {
  const bool was_held = transient_keys_.erase(std::string{key}) > 0;
  return was_held || update(path_of(key), [](const contents& /*before*/) { return std::nullopt; }).has_value();
}

GANGWAY_INLINE std::string etcd::path_of(std::string_view key, std::string_view value) const {
  detail::check_store_entry(key);
  if (value.size() > longest_value) {
    detail::fail(errc::invalid_argument, "etcd takes values of up to {} bytes, not {}", longest_value, value.size());
  }
  return fmt::format("{}keys/{}", prefix_, key);
}

GANGWAY_INLINE detail::json_value etcd::call(std::string_view method, std::string_view fields) {
  const deadline until{cluster_.outage_timeout};
  return detail::retry(until, [&] { return client_->call(method, fields, until, {}); });
}

GANGWAY_INLINE etcd::contents etcd::update(const std::string& path,
                                           const std::function<contents(const contents&)>& change) {
  using detail::etcd_key, detail::etcd_put, detail::etcd_op, detail::only_etcd_entry;
  const deadline until{cluster_.outage_timeout};
  const std::string serial = std::to_string(++updates_);
  const std::string read_back = etcd_op("range", etcd_key(path)) + ',' + etcd_op("range", etcd_key(receipt_key_));
  for (detail::etcd_entry seen = only_etcd_entry(call("kv/range", etcd_key(path)));;) {
    contents before = detail::etcd_value(seen);
    const contents after = change(before);
    if (after == before) return before;
    const std::string write =
        (after ? etcd_op("put", etcd_put(path, *after)) : etcd_op("delete_range", etcd_key(path))) + ',' +
        etcd_op("put", etcd_put(receipt_key_, serial, receipt_lease()));
    const auto reply = call("kv/txn", detail::etcd_if_unchanged(path, seen.mod_revision, write, read_back));
    if (detail::etcd_flag(reply, "succeeded")) return before;
    const auto responses = reply["responses"].items();
    if (only_etcd_entry(responses.at(1)["response_range"]).value == serial) return before;
    if (until.passed())
      detail::fail(errc::timed_out, "timed out updating the etcd key {}: other clients keep changing it",
                   detail::excerpt(path));
    seen = only_etcd_entry(responses.at(0)["response_range"]);
  }
}

GANGWAY_INLINE std::int64_t etcd::receipt_lease() {
  constexpr std::chrono::hours max_outage{24};
  if (lease_ == 0 || lease_good_until_.passed()) {
    const deadline until{cluster_.outage_timeout};
    const auto ttl =
        std::chrono::ceil<std::chrono::seconds>(3 * std::min<duration>(cluster_.outage_timeout, max_outage));
    lease_ = detail::retry(until, [&] { return client_->grant_lease(ttl, until, {}); });
    lease_good_until_ = ttl / 3;
  }
  return lease_;
}

}  // namespace gangway::store
