#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/store/etcd_cluster.hpp>
#include <gangway/store/store.hpp>

namespace gangway::detail {
class etcd_client;
class etcd_transient_key;
class json_value;
}  // namespace gangway::detail

namespace gangway::store {

/// A store in an etcd cluster. It needs the target `gangway::curl`.
class etcd {
 public:
  /// In bytes. This stays under etcd's default request limit of 1.5 MiB.
  static constexpr std::size_t longest_value = 1'500'000;

  /// Handles with the same `name` share one store, whose keys stay in etcd until they are erased. The exception
  /// is a key under "gangway/" that is claimed, as in joining a group. It ends with its handle or its process.
  etcd(const etcd_cluster& cluster, std::string_view name);
  etcd(etcd&& other) noexcept;
  etcd& operator=(etcd&& other) noexcept;
  ~etcd();

  void set(std::string_view key, std::string_view value);

  std::optional<std::string> get(std::string_view key, deadline until);

  std::int64_t add(std::string_view key, std::int64_t amount);

  std::string claim(std::string_view key, std::string_view value);

  bool erase(std::string_view key);

 private:
  using contents = std::optional<std::string>;

  /// Checks the size limits, and returns the key's full name in etcd.
  std::string path_of(std::string_view key, std::string_view value = {}) const;

  /// Retries with backoff for up to `outage_timeout`.
  detail::json_value call(std::string_view method, std::string_view fields);

  /// An exactly-once read-modify-write, which returns the previous contents. An etcd member may apply the transaction
  /// and die before it replies, so the transaction also writes a serial number to a receipt key, which a retry checks.
  contents update(const std::string& path, const std::function<contents(const contents&)>& change);

  /// The lease of the receipt key: long enough to outlast one call's retries, after which etcd deletes the key.
  std::int64_t receipt_lease();

  etcd_cluster cluster_;
  std::unique_ptr<detail::etcd_client> client_;
  std::map<std::string, std::unique_ptr<detail::etcd_transient_key>, std::less<>> transient_keys_;
  std::int64_t last_claimed_at_ = 0;  ///< Another's transient key that is older than this revision may be a dead one's.
  std::string prefix_;
  std::string receipt_key_;
  std::uint64_t updates_ = 0;
  std::int64_t lease_ = 0;
  deadline lease_good_until_ = clock::now();
};

}  // namespace gangway::store

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/etcd.ipp>
#endif
