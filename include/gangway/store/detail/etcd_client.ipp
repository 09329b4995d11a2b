#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/store/detail/etcd_client.hpp>

namespace gangway::detail {

/// Normalizes an endpoint to `scheme://host:port`.
inline std::string etcd_url(std::string_view endpoint, bool has_tls_files, bool has_password) {
  const std::string text = lower_case(endpoint.substr(0, endpoint.find_last_not_of('/') + 1));
  if (text.find('@') != std::string::npos) fail(errc::invalid_argument, "an etcd endpoint takes no user or password");
  const auto scheme_end = text.find("://");
  const bool has_scheme = scheme_end != std::string::npos;
  const std::string scheme = has_scheme ? text.substr(0, scheme_end) : has_tls_files || has_password ? "https" : "http";
  const auto server = parse_host_and_port(std::string_view{text}.substr(has_scheme ? scheme_end + 3 : 0));
  const bool has_url_escape = text.find('%') != std::string::npos;  // libcurl would decode it.
  if ((scheme != "http" && scheme != "https") || !server || has_url_escape) {
    fail(errc::invalid_argument, "the etcd endpoint {} should be like https://host:2379", excerpt(endpoint));
  }
  if (has_tls_files && scheme != "https") {
    fail(errc::invalid_argument, "the etcd endpoint {} would not use the TLS files; write https", excerpt(endpoint));
  }
  return fmt::format("{}://{}", scheme, join_address(server->host, server->port.value_or(2379)));
}

GANGWAY_INLINE etcd_client::etcd_client(const etcd_cluster& cluster) : cluster_{cluster}, http_{"etcd", cluster.tls} {
  const auto& [authority, certificate, key] = cluster.tls;
  if (certificate.empty() && !key.empty()) fail(errc::invalid_argument, "the TLS key for etcd needs its certificate");
  for (const auto endpoint : words_of(cluster.endpoints, ", \t\r\n")) {
    members_.push_back(etcd_url(endpoint, !authority.empty() || !certificate.empty(), !cluster.user.empty()));
  }
  if (members_.empty()) fail(errc::invalid_argument, "no etcd endpoint is given");
}

GANGWAY_INLINE json_value etcd_client::call(std::string_view method, std::string_view fields, deadline until,
                                            const std::stop_token& cancel) {
  std::string causes;
  std::optional<errc> kind;
  for (auto left = std::ssize(members_); left > 0; --left) {
    try {
      return post_authenticated(method, fields, std::min(cluster_.request_timeout, until.remaining() / left), cancel);
    } catch (const error& failure) {
      if (failure.code() == errc::revoked) throw;
      causes += fmt::format("{}{}", kind ? "; " : "", failure.what());
      // A member that rejects a certificate often resets the connection first, so one `unauthorized` outranks the rest.
      const bool is_unauthorized = failure.code() == errc::unauthorized;
      if (!kind || is_unauthorized || (is_transient(failure) && kind != errc::unauthorized)) kind = failure.code();
    }
    stop_watching();
    current_ = (current_ + 1) % members_.size();
  }
  throw error{*kind, causes};
}

GANGWAY_INLINE std::int64_t etcd_client::grant_lease(std::chrono::seconds ttl, deadline until,
                                                     const std::stop_token& cancel) {
  return etcd_number(call("lease/grant", fmt::format(R"("TTL":"{}")", ttl.count()), until, cancel), "ID");
}

GANGWAY_INLINE bool etcd_client::renew_lease(std::int64_t lease, deadline until, const std::stop_token& cancel) {
  // For an expired lease, etcd reports success with no TTL.
  return etcd_number(call("lease/keepalive", fmt::format(R"("ID":"{}")", lease), until, cancel)["result"], "TTL") > 0;
}

GANGWAY_INLINE void etcd_client::revoke_lease(std::int64_t lease) noexcept {
  try {
    if (lease != 0) call("lease/revoke", fmt::format(R"("ID":"{}")", lease), std::chrono::seconds{2}, {});
  } catch (const error&) {  // Ignored: the lease will expire.
  }
}

GANGWAY_INLINE bool etcd_client::await_change(const std::string& keys, std::int64_t revision, deadline until,
                                              const std::stop_token& cancel) {
  try {
    if (!watch_ || keys != watched_) {
      const auto fields = fmt::format(R"("create_request":{{{},"start_revision":"{}"}})", keys, revision + 1);
      watch_ = http_.open(request("watch", fields), until, cancel);
      watched_ = keys;
    }
    return read_events(until, cancel);
  } catch (const error& failure) {
    stop_watching();
    if (failure.code() == errc::revoked) throw;
    // The caller's next `call` fails over or reports the cause. The sleep prevents a busy loop.
    sleep_until(std::min<deadline>(until, std::chrono::milliseconds{100}), cancel);
    return true;
  }
}

GANGWAY_INLINE http_request etcd_client::request(std::string_view method, std::string_view fields) const {
  return {members_[current_], fmt::format("/v3/{}", method), fmt::format("{{{}}}", fields), token_.value_or("")};
}

GANGWAY_INLINE json_value etcd_client::post(std::string_view method, std::string_view fields, deadline until,
                                            const std::stop_token& cancel) {
  json_value reply = http_.fetch(request(method, fields), until, cancel);
  // etcd's streaming calls report failures in the body, with status 200.
  if (const auto failure = reply.find("error")) {
    fail(errc::peer_lost, "etcd at {} answered {:.200}", members_[current_], failure->dump());
  }
  return reply;
}

GANGWAY_INLINE json_value etcd_client::post_authenticated(std::string_view method, std::string_view fields,
                                                          deadline until, const std::stop_token& cancel) {
  try {
    if (cluster_.user.empty() || token_) return post(method, fields, until, cancel);
  } catch (const error& failure) {
    if (!token_ || is_transient(failure) || failure.code() == errc::revoked) throw;
    token_.reset();  // It may have expired, or the cluster may have restarted, changed a role or begun to ask for one.
  }
  log_in(until, cancel);
  return post(method, fields, until, cancel);
}

GANGWAY_INLINE void etcd_client::log_in(deadline until, const std::stop_token& cancel) {
  const auto login =
      fmt::format(R"("name":{},"password":{})", json_string(cluster_.user), json_string(cluster_.password));
  try {
    token_ = post("auth/authenticate", login, until, cancel)["token"].text();
  } catch (const error& failure) {
    // etcd's own client also knows this error by its text, and goes on without a token.
    if (!std::string_view{failure.what()}.ends_with("etcdserver: authentication is not enabled")) throw;
    token_.emplace();
  }
}

GANGWAY_INLINE bool etcd_client::read_events(deadline until, const std::stop_token& cancel) {
  bool changed = false;
  while (const auto line = watch_->next_line(changed ? clock::now() : until, cancel)) {
    const json_value result = json_value::parse(*line, "etcd's watch")["result"];
    // A watch from a compacted revision is cancelled, but its connection stays open.
    if (etcd_flag(result, "canceled")) fail(errc::peer_lost, "etcd cancelled the watch");
    changed = changed || result.find("events");
    if (changed && until.passed()) return true;
  }
  if (watch_->ended()) fail(errc::peer_lost, "etcd ended the watch");
  return changed;
}

}  // namespace gangway::detail
