#pragma once

#include <algorithm>

#include <sys/socket.h>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/net/detail/http/client.hpp>
#include <gangway/net/detail/http/response.hpp>

namespace gangway::detail {

inline curl_socket_t open_cloexec_socket(void* /*unused*/, curlsocktype /*purpose*/, curl_sockaddr* to) {
  return ::socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
}

inline errc errc_of_http_status(long status) {
  if (status == 401 || status == 403) return errc::unauthorized;
  if (status == 404 || status == 410) return errc::out_of_range;
  if (status == 409) return errc::mismatch;
  return status == 408 || status == 429 || status >= 499 ? errc::peer_lost : errc::invalid_argument;
}

/// The `message` of a JSON error body, or else the start of the body.
inline std::string http_error_message(const std::string& body) {
  try {
    return json_value::parse(body, "")["message"].text().substr(0, 500);
  } catch (const error&) {
    return fmt::format("{:?}", trim(body).substr(0, 200));
  }
}

GANGWAY_INLINE std::string url_escaped(std::string_view text) {
  if (text.empty()) return {};
  const std::unique_ptr<char, void (*)(void*)> escaped{
      libcurl().easy_escape(nullptr, text.data(), static_cast<int>(text.size())), libcurl().free};
  if (!escaped) fail(errc::invalid_argument, "{} cannot be escaped for a URL", excerpt(text));
  return escaped.get();
}

GANGWAY_INLINE std::unique_ptr<http_response> http_client::open(const http_request& request, deadline until,
                                                                const std::stop_token& cancel) {
  constexpr int max_retries = 10;
  for (int retries = 0;; ++retries) {
    if (const auto known = overloads_.find(request.server); known != overloads_.end()) {
      const auto& [retry_at, cause] = known->second;
      if (!retry_at.passed() && (until < retry_at || retries > max_retries)) throw error{cause};
      sleep_until(retry_at, cancel);
    }
    auto response = std::make_unique<http_response>(pool(), name_of(request));
    set_connection_options(*response);
    set_request_options(*response, request);
    const long status = response->start(until, cancel);
    if (status == 200 || status == 201) return response;
    const std::string message = http_error_message(response->whole_body(until, cancel));
    const error cause{errc_of_http_status(status),
                      fmt::format("{} answered {}: {}", name_of(request), status, message)};
    const duration wait = response->retry_after();
    if ((status != 429 && status < 500) || wait == duration::zero()) throw error{cause};
    // Up to half as long again, since the server has told all our hosts the same.
    overloads_.insert_or_assign(request.server, overload{wait / 2 + jittered(wait), cause});
  }
}

GANGWAY_INLINE json_value http_client::fetch(const http_request& request, deadline until,
                                             const std::stop_token& cancel) {
  return json_value::parse(open(request, until, cancel)->whole_body(until, cancel),
                           "the response from " + name_of(request));
}

GANGWAY_INLINE std::string http_client::name_of(const http_request& request) const {
  return fmt::format("{} at {}", product_, request.server);
}

GANGWAY_INLINE const std::shared_ptr<void>& http_client::pool() {
  if (!pool_) pool_.reset(libcurl().multi_init(), libcurl().multi_cleanup);
  if (!pool_) fail(errc::system, "cannot start libcurl");
  return pool_;
}

GANGWAY_INLINE void http_client::set_connection_options(http_response& transfer) const {
  transfer.set(CURLOPT_PROXY, "");
  transfer.set(CURLOPT_NOSIGNAL, 1L);
  transfer.set(CURLOPT_QUICK_EXIT, 1L);  // Otherwise abandoning a transfer waits for its DNS lookup.
  transfer.set(CURLOPT_OPENSOCKETFUNCTION, &open_cloexec_socket);
  // No HTTP/2 multiplexing, so that abandoning a transfer also closes its stuck connection.
  transfer.set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  transfer.set(CURLOPT_TCP_KEEPALIVE, 1L);
  if (!tls_.authority.empty()) {
    transfer.set(CURLOPT_CAINFO, tls_.authority.c_str());
    transfer.set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    transfer.set(CURLOPT_CA_CACHE_TIMEOUT, 0L);  // Otherwise a changed CA file is ignored for a day.
  }
  if (!tls_.certificate.empty()) transfer.set(CURLOPT_SSLCERT, tls_.certificate.c_str());
  if (!tls_.key.empty()) transfer.set(CURLOPT_SSLKEY, tls_.key.c_str());
  transfer.set(CURLOPT_KEYPASSWD, "");  // Otherwise OpenSSL prompts for a passphrase on the terminal.
}

GANGWAY_INLINE void http_client::set_request_options(http_response& transfer, const http_request& request) const {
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
  if (request.is_put) transfer.set(CURLOPT_CUSTOMREQUEST, "PUT");
  transfer.set(CURLOPT_COPYPOSTFIELDS, request.json.c_str());
}

}  // namespace gangway::detail
