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
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/detail/http/client.hpp>
#include <gangway/store/detail/etcd_messages.hpp>
#include <gangway/store/etcd_cluster.hpp>

namespace gangway::detail {

/// Asks an etcd cluster, staying with one member for as long as it answers. One thread uses it at a time.
class etcd_client {
 public:
  explicit etcd_client(const etcd_cluster& cluster);

  /// Asks each member at most once. A request that one left unanswered may yet have taken effect.
  json_value call(std::string_view method, std::string_view fields, deadline until, const std::stop_token& cancel);

  std::int64_t grant_lease(std::chrono::seconds life, deadline until, const std::stop_token& cancel);

  /// Waits for the `keys` to change after `revision`, and says whether they may have. The watch stays open for the next
  /// wait on the same keys. It cannot tell a silent member from a quiet one, so wait briefly, and `call` in between.
  bool await_change(const std::string& keys, std::int64_t revision, deadline until, const std::stop_token& cancel);

  void stop_watching() { watch_.reset(); }

 private:
  http_request request(std::string_view method, std::string_view fields) const;

  json_value ask(std::string_view method, std::string_view fields, deadline until, const std::stop_token& cancel);

  json_value ask_as_user(std::string_view method, std::string_view fields, deadline until,
                         const std::stop_token& cancel);

  bool read_events(deadline until, const std::stop_token& cancel);

  etcd_cluster cluster_;
  http_client http_;
  std::string token_;
  std::vector<std::string> members_;
  std::size_t current_ = 0;
  std::unique_ptr<http_response> watch_;
  std::string watched_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/etcd_client.ipp>
#endif
