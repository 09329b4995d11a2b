#pragma once

#include <algorithm>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include <sys/socket.h>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/tls_files.hpp>
#include <gangway/net/detail/http/response.hpp>

namespace gangway::detail {

/// `text` as one part of a path or query.
inline std::string url_escaped(std::string_view text) {
  if (text.empty()) return {};
  const std::unique_ptr<char, void (*)(void*)> escaped{
      libcurl().easy_escape(nullptr, text.data(), static_cast<int>(text.size())), libcurl().free};
  if (!escaped) fail(errc::invalid_argument, "{} does not fit in a URL", excerpt(text));
  return escaped.get();
}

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
  std::unique_ptr<http_response> open(const http_request& request, deadline until, const std::stop_token& cancel) {
    auto response = std::make_unique<http_response>(pool(), name_of(request));
    describe_connection(*response);
    describe_request(*response, request);
    if (const long status = response->start(until, cancel); status != 200) {
      fail(meaning_of(status), "{} answered {}: {}", name_of(request), status,
           complaint_in(response->whole_body(until, cancel)));
    }
    return response;
  }

  json_value fetch(const http_request& request, deadline until, const std::stop_token& cancel) {
    return json_value::parse(open(request, until, cancel)->whole_body(until, cancel),
                             "the answer of " + name_of(request));
  }

 private:
  std::string name_of(const http_request& request) const { return fmt::format("{} at {}", product_, request.server); }

  /// Made on first use, since every worker constructs its job's policies.
  const std::shared_ptr<CURLM>& pool() {
    if (!pool_) pool_.reset(libcurl().multi_init(), libcurl().multi_cleanup);
    if (!pool_) fail(errc::system, "cannot start libcurl");
    return pool_;
  }

  static curl_socket_t open_socket(void* /*unused*/, curlsocktype /*purpose*/, curl_sockaddr* to) {
    return ::socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
  }

  void describe_connection(http_response& transfer) const {
    transfer.set(CURLOPT_PROXY, "");
    transfer.set(CURLOPT_NOSIGNAL, 1L);
    transfer.set(CURLOPT_QUICK_EXIT, 1L);  // or abandoning a transfer would wait for its name lookup
    transfer.set(CURLOPT_OPENSOCKETFUNCTION, &open_socket);
    // One connection for each transfer, so that one that is given up takes its stuck connection with it.
    transfer.set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    transfer.set(CURLOPT_TCP_KEEPALIVE, 1L);
    if (!tls_.authority.empty()) {
      transfer.set(CURLOPT_CAINFO, tls_.authority.c_str());
      transfer.set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
      transfer.set(CURLOPT_CA_CACHE_TIMEOUT, 0L);  // or a new authority would go unnoticed for a day
    }
    if (!tls_.certificate.empty()) transfer.set(CURLOPT_SSLCERT, tls_.certificate.c_str());
    if (!tls_.key.empty()) transfer.set(CURLOPT_SSLKEY, tls_.key.c_str());
    transfer.set(CURLOPT_KEYPASSWD, "");  // or OpenSSL would wait for one at the terminal
  }

  void describe_request(http_response& transfer, const http_request& request) const {
    transfer.set(CURLOPT_URL, (request.server + request.target).c_str());
    transfer.set(CURLOPT_USERAGENT, "gangway");
    transfer.add_header("Accept: application/json");
    if (std::ranges::any_of(request.authorization, [](char letter) { return letter < ' ' || letter > '~'; })) {
      fail(errc::bad_input, "the token for {} should be one line of ASCII", name_of(request));
    }
    if (!request.authorization.empty()) transfer.add_header("Authorization: " + request.authorization);
    if (request.json.empty()) return;
    transfer.add_header("Content-Type: application/json");
    transfer.add_header("Expect:");
    transfer.set(CURLOPT_COPYPOSTFIELDS, request.json.c_str());
  }

  static errc meaning_of(long status) {
    if (status == 401 || status == 403) return errc::unauthorized;
    if (status == 404 || status == 410) return errc::out_of_range;
    return status == 408 || status == 429 || status >= 499 ? errc::peer_lost : errc::invalid_argument;
  }

  static std::string complaint_in(const std::string& body) {
    try {
      return json_value::parse(body, "")["message"].text().substr(0, 500);
    } catch (const error&) {
      return fmt::format("{:?}", trim(body).substr(0, 200));
    }
  }

  std::string product_;
  tls_files tls_;
  std::shared_ptr<CURLM> pool_;
};

}  // namespace gangway::detail
