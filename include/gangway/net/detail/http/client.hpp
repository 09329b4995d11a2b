#pragma once

#include <algorithm>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include <sys/socket.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/tls_files.hpp>
#include <gangway/net/detail/http/response.hpp>

namespace gangway::detail {

/// `text` as one part of a path or query.
std::string url_escaped(std::string_view text);

struct http_request {
  std::string server;  ///< Such as `https://host:port`.
  std::string target;  ///< The path and query.
  std::string json;    ///< To POST; without it the request is a GET.
  std::string authorization;
};

/// Asks servers that speak JSON, and keeps its connections. It follows no redirect, and uses no proxy whatever the
/// environment says. One thread at a time may use it and its responses.
class http_client {
 public:
  /// `product` names the kind of server in errors.
  http_client(std::string product, tls_files tls) : product_{std::move(product)}, tls_{std::move(tls)} {}

  /// Returns once the server has accepted the request. A refusal is an error that quotes the server.
  std::unique_ptr<http_response> open(const http_request& request, deadline until, const std::stop_token& cancel);

  json_value fetch(const http_request& request, deadline until, const std::stop_token& cancel);

 private:
  std::string name_of(const http_request& request) const { return fmt::format("{} at {}", product_, request.server); }

  /// Made on first use, since every worker constructs its job's policies.
  const std::shared_ptr<CURLM>& pool();

  static curl_socket_t open_socket(void* unused, curlsocktype purpose, curl_sockaddr* to);

  void describe_connection(http_response& transfer) const;

  void describe_request(http_response& transfer, const http_request& request) const;

  static errc meaning_of(long status);

  static std::string complaint_in(const std::string& body);

  std::string product_;
  tls_files tls_;
  std::shared_ptr<CURLM> pool_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/http/client.ipp>
#endif
