#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/net/detail/http/client.hpp>
#include <gangway/net/detail/http/response.hpp>
#include <gangway/store/detail/etcd_messages.hpp>
#include <gangway/store/etcd_cluster.hpp>

namespace gangway::detail {

/// A client of etcd's JSON gateway. It uses one member until that fails, and then the next. For one thread at a time.
class etcd_client {
 public:
  explicit etcd_client(const etcd_cluster& cluster);

  /// Tries each member at most once. A request that got no reply may still have taken effect.
  json_value call(std::string_view method, std::string_view fields, deadline until, const std::stop_token& cancel);

  std::int64_t grant_lease(std::chrono::seconds ttl, deadline until, const std::stop_token& cancel);

  /// Returns false if the lease has expired.
  bool renew_lease(std::int64_t lease, deadline until, const std::stop_token& cancel);

  /// Deletes the lease and its keys, if etcd answers soon. Otherwise they expire. A lease of 0 is none.
  void revoke_lease(std::int64_t lease) noexcept;

  /// Waits for the `keys` to change after `revision`, and returns whether they may have. The watch stays open for the
  /// next wait on the same keys. A hung member looks like one with no events, so alternate short waits and `call`.
  bool await_change(const std::string& keys, std::int64_t revision, deadline until, const std::stop_token& cancel);

  void stop_watching() { watch_.reset(); }

 private:
  http_request request(std::string_view method, std::string_view fields) const;

  json_value post(std::string_view method, std::string_view fields, deadline until, const std::stop_token& cancel);

  json_value post_authenticated(std::string_view method, std::string_view fields, deadline until,
                                const std::stop_token& cancel);

  void log_in(deadline until, const std::stop_token& cancel);

  bool read_events(deadline until, const std::stop_token& cancel);

  etcd_cluster cluster_;
  http_client http_;
  std::optional<std::string> token_;  ///< Set after logging in. It is empty while the cluster needs none.
  std::vector<std::string> members_;
  std::size_t current_ = 0;
  std::unique_ptr<http_response> watch_;
  std::string watched_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/etcd_client.ipp>
#endif
