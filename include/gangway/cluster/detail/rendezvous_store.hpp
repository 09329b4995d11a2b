#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gangway/cluster/detail/rendezvous_file.hpp>
#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/group/detail/api/topology.hpp>
#include <gangway/store/tcp_server.hpp>

namespace gangway::detail {

/// Brings the processes of another launcher to one store, which one of them serves while this lives.
class meeting {
 public:
  /// `addresses` are this host's, in the order in which other hosts should try them; none if all are on this host.
  meeting(const launcher_env& place, const membership& self, std::vector<std::string> addresses, deadline until);

  store::tcp connect();

 private:
  using endpoint_list = std::vector<asio::ip::tcp::endpoint>;
  static constexpr std::string_view launch_key = "gangway/launch";
  static constexpr std::chrono::milliseconds longest_pause{250};
  static constexpr std::chrono::seconds time_to_connect{2};
  static constexpr std::chrono::seconds time_to_answer{10};

  bool on_one_host() const { return addresses_.empty(); }

  /// The launcher's word for the host, unless that is this one, whose name may well not resolve.
  std::string given_host() const;

  /// Without a word from the user, one that all can work out, below those that the system hands out.
  std::uint16_t given_port() const;

  void serve();

  endpoint_list endpoints_of(const notice& where) const;

  endpoint_list candidates();

  std::optional<store::tcp> try_store_at(const asio::ip::tcp::endpoint& endpoint);

  deadline within(duration limit) const { return std::min<deadline>(until_, limit); }

  /// An attempt that the deadline has cut short would only hide an earlier one's cause.
  void note(const error& failure);

  std::string advice() const;

  [[noreturn]] void give_up() const;

  const launcher_env& place_;
  const membership& self_;
  std::vector<std::string> addresses_;
  deadline until_;
  /// A notice comes first, since a name that does not resolve can take many seconds to say so.
  deadline time_to_guess_{std::chrono::seconds{1}};
  std::string machine_ = short_digest(locality(self_));
  std::optional<std::string> obstacle_;
  std::optional<store::tcp_server> server_;
  endpoint_list own_server_;
  std::optional<notice_board> board_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/detail/rendezvous_store.ipp>
#endif
