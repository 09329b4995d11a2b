#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/error.hpp>
#include <gangway/core/tls_files.hpp>

namespace gangway::detail {

class http_response;

/// Percent-encodes `text` for use as one part of a path or query.
std::string url_escaped(std::string_view text);

struct http_request {
  std::string server;  ///< Such as `https://host:port`.
  std::string target;  ///< The path and query.
  std::string json;    ///< The body of a POST; if it is empty, the request is a GET.
  std::string authorization;
  bool is_put = false;  ///< Instead of a POST.
};

/// An HTTP client for JSON APIs, which reuses its connections. It follows no redirect, and ignores the proxy variables
/// of the environment. One thread at a time may use it and its responses.
class http_client {
 public:
  /// `product` names the kind of server in errors.
  http_client(std::string product, tls_files tls) : product_{std::move(product)}, tls_{std::move(tls)} {}

  /// Returns when status 200 or 201 arrives, before the body. Any other status is an error that quotes the server's
  /// message.
  ///
  /// A server that is overloaded gets no request until its `Retry-After` has passed, from this call or a later one.
  /// If that is before the deadline, the request is repeated then, up to 10 times, as Kubernetes' own client does.
  std::unique_ptr<http_response> open(const http_request& request, deadline until, const std::stop_token& cancel);

  /// Reads and parses the whole body.
  json_value fetch(const http_request& request, deadline until, const std::stop_token& cancel);

 private:
  struct overload {
    deadline retry_at;
    error cause;
  };

  std::string name_of(const http_request& request) const;

  /// Created on first use, since every worker constructs its job's discovery policy but never calls it.
  const std::shared_ptr<void>& pool();

  void set_connection_options(http_response& transfer) const;

  void set_request_options(http_response& transfer, const http_request& request) const;

  std::string product_;
  tls_files tls_;
  std::map<std::string, overload> overloads_;  ///< By server.
  std::shared_ptr<void> pool_;                 ///< libcurl's multi handle, which owns the connections.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/http/client.ipp>
#endif
