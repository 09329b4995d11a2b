#pragma once

#include <gangway/net/detail/http/client.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string url_escaped(std::string_view text) {
  if (text.empty()) return {};
  const std::unique_ptr<char, void (*)(void*)> escaped{
      libcurl().easy_escape(nullptr, text.data(), static_cast<int>(text.size())), libcurl().free};
  if (!escaped) fail(errc::invalid_argument, "{} does not fit in a URL", excerpt(text));
  return escaped.get();
}

GANGWAY_INLINE std::unique_ptr<http_response> http_client::open(const http_request& request, deadline until,
                                                                const std::stop_token& cancel) {
  auto response = std::make_unique<http_response>(pool(), name_of(request));
  describe_connection(*response);
  describe_request(*response, request);
  if (const long status = response->start(until, cancel); status != 200) {
    fail(meaning_of(status), "{} answered {}: {}", name_of(request), status,
         complaint_in(response->whole_body(until, cancel)));
  }
  return response;
}

GANGWAY_INLINE json_value http_client::fetch(const http_request& request, deadline until,
                                             const std::stop_token& cancel) {
  return json_value::parse(open(request, until, cancel)->whole_body(until, cancel),
                           "the answer of " + name_of(request));
}

GANGWAY_INLINE const std::shared_ptr<CURLM>& http_client::pool() {
  if (!pool_) pool_.reset(libcurl().multi_init(), libcurl().multi_cleanup);
  if (!pool_) fail(errc::system, "cannot start libcurl");
  return pool_;
}

GANGWAY_INLINE curl_socket_t http_client::open_socket(void* /*unused*/, curlsocktype /*purpose*/, curl_sockaddr* to) {
  return ::socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
}

GANGWAY_INLINE void http_client::describe_connection(http_response& transfer) const {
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

GANGWAY_INLINE void http_client::describe_request(http_response& transfer, const http_request& request) const {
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

GANGWAY_INLINE errc http_client::meaning_of(long status) {
  if (status == 401 || status == 403) return errc::unauthorized;
  if (status == 404 || status == 410) return errc::out_of_range;
  return status == 408 || status == 429 || status >= 499 ? errc::peer_lost : errc::invalid_argument;
}

GANGWAY_INLINE std::string http_client::complaint_in(const std::string& body) {
  try {
    return json_value::parse(body, "")["message"].text().substr(0, 500);
  } catch (const error&) {
    return fmt::format("{:?}", trim(body).substr(0, 200));
  }
}

}  // namespace gangway::detail
