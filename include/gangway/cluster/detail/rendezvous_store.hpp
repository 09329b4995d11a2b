#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <asio/ip/tcp.hpp>

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/cluster/detail/store_locator.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/group/membership.hpp>
#include <gangway/store/tcp.hpp>
#include <gangway/store/tcp_server.hpp>

namespace gangway::detail {

/// Connects all the processes of another launcher to one store. One of them serves it for as long as this object lives.
class rendezvous_store {
 public:
  /// `addresses` are this host's `offered_addresses`.
  rendezvous_store(const launcher_env& env, const membership& self, std::vector<std::string> addresses, deadline until);

  /// Retries with backoff until the deadline.
  store::tcp connect();

 private:
  using endpoint_list = std::vector<asio::ip::tcp::endpoint>;
  static constexpr std::string_view launch_key = "gangway/launch";
  static constexpr std::chrono::milliseconds max_backoff{250};
  static constexpr std::chrono::seconds connect_timeout{2};
  static constexpr std::chrono::seconds reply_timeout{10};

  bool on_one_host() const { return addresses_.empty(); }

  /// The serving host as the launcher names it, or loopback if that is this host, whose own name may not resolve.
  std::string expected_host() const;

  /// `MASTER_PORT`, or else one that every process derives from the launch ID: in the options' range, or below the
  /// ephemeral ports.
  std::uint16_t expected_port() const;

  void start_server();

  endpoint_list endpoints_of(const store_location& location) const;

  endpoint_list endpoints_to_try();

  std::optional<store::tcp> try_store_at(const asio::ip::tcp::endpoint& endpoint);

  deadline within(duration limit) const { return std::min<deadline>(until_, limit); }

  /// Keeps the earlier error if the deadline has passed, since an attempt that was cut short says less.
  void record_error(const error& failure);

  std::string remedy() const;

  [[noreturn]] void fail_timed_out() const;

  const launcher_env& env_;
  const membership& self_;
  std::vector<std::string> addresses_;
  deadline until_;
  /// Until then only the published location is tried, because a failing DNS lookup can take many seconds.
  deadline try_expected_host_at_{std::chrono::seconds{1}};
  std::string machine_;
  std::optional<std::string> last_error_;
  std::optional<store::tcp_server> server_;
  endpoint_list own_server_;
  std::optional<store_locator> locator_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/detail/rendezvous_store.ipp>
#endif
