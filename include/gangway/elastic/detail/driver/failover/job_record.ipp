#pragma once

#include <gangway/core/detail/hash.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/failover/job_record.hpp>
#include <gangway/elastic/detail/protocol/field_lists.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void id_list::add(std::uint32_t id) {
  if (runs.empty() || runs.back().first + runs.back().second != id) runs.emplace_back(id, 0);
  ++runs.back().second;
}

GANGWAY_INLINE std::vector<std::uint32_t> id_list::in_order() const {
  std::vector<std::uint32_t> all;
  for (const auto& [first, count] : runs) {
    for (std::uint32_t at = 0; at < count; ++at) all.push_back(first + at);
  }
  return all;
}

GANGWAY_INLINE std::set<std::uint32_t> id_list::as_set() const {
  const auto all = in_order();
  return {all.begin(), all.end()};
}

GANGWAY_INLINE std::uint32_t host_key(std::string_view name) {
  return static_cast<std::uint32_t>(hash_bytes(bytes_of(lower_case(std::string{name}))));
}

GANGWAY_INLINE std::string encode_record(const job_record& record) { return serialize(record); }

GANGWAY_INLINE std::string stamp_record(const std::string& encoded, clock::time_point now) {
  return serialize(now) + encoded;
}

GANGWAY_INLINE job_record read_record(std::string_view stamped, clock::time_point now) {
  auto [saved_at, record] = deserialize<std::pair<clock::time_point, job_record>>(stamped);
  const duration offset = now - saved_at;
  record.failures.shift(offset);
  for (recorded_host& host : record.hosts) {
    host.failures.shift(offset);
    host.failed_starts.shift(offset);
    host.last_eviction += offset;
    host.backoff_until += offset;
    host.cordoned_until += offset;
    if (host.blacklisted_until && host.blacklisted_until != clock::time_point::max()) *host.blacklisted_until += offset;
  }
  return std::move(record);
}

}  // namespace gangway::detail::control
