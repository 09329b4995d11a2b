#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gangway/cluster/detail/rendezvous_file.hpp>
#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/group/detail/api/topology.hpp>
#include <gangway/store/tcp_server.hpp>

namespace gangway::detail {

/// Brings the processes of another launcher to one store, which one of them serves while this lives.
class meeting {
 public:
  /// `addresses` are this host's, in the order in which other hosts should try them; none if all are on this host.
  meeting(const launcher_env& place, const membership& self, std::vector<std::string> addresses, deadline until)
      : place_{place}, self_{self}, addresses_{std::move(addresses)}, until_{until} {
    if (place.way != meeting_by::address) board_.emplace(place, given_host(), until);
    if (place.serves) serve();
  }

  store::tcp connect() {
    for (backoff pauses{std::chrono::milliseconds{1}, longest_pause}; !until_.passed(); pauses.pause(until_)) {
      for (const auto& endpoint : candidates()) {
        if (auto store = try_store_at(endpoint)) return std::move(*store);
        if (until_.passed()) break;
      }
    }
    give_up();
  }

 private:
  using endpoint_list = std::vector<asio::ip::tcp::endpoint>;
  static constexpr std::string_view launch_key = "gangway/launch";
  static constexpr std::chrono::milliseconds longest_pause{250};
  static constexpr std::chrono::seconds time_to_connect{2};
  static constexpr std::chrono::seconds time_to_answer{10};

  bool on_one_host() const { return addresses_.empty(); }

  /// The launcher's word for the host, unless that is this one, whose name may well not resolve.
  std::string given_host() const {
    if (is_loopback(place_.host) && place_.way != meeting_by::file) return place_.host;
    const bool is_here = is_own_name(place_.host) || (on_one_host() && place_.way != meeting_by::agent_store);
    return is_here ? loopback_address() : place_.host;
  }

  /// Without a word from the user, one that all can work out, below those that the system hands out.
  std::uint16_t given_port() const {
    if (place_.port != 0) return place_.port;
    return static_cast<std::uint16_t>(20'000 + std::stoull(short_digest(place_.launch), nullptr, 16) % 9'000);
  }

  void serve() {
    allow_descriptors_for(place_.size);
    const std::string loopback = on_one_host() && !board_ ? given_host() : loopback_address();
    const std::string address = on_one_host() ? loopback : every_interface;
    try {
      server_.emplace(self_.secret, address, place_.way == meeting_by::agent_store ? 0 : given_port());
    } catch (const error&) {
      if (place_.way != meeting_by::file) throw;
      server_.emplace(self_.secret, address);
    }
    const notice where{machine_, server_->port(), addresses_};
    own_server_ = resolve(loopback, where.port);
    if (!board_) return;
    try {
      board_->post(where);
    } catch (const error& refused) {
      if (place_.way == meeting_by::file && !given_host().empty() && where.port == given_port()) return;
      fail(refused.code(), "{}. {}", refused.what(), advice());
    }
  }

  endpoint_list endpoints_of(const notice& where) const {
    if (where.machine == machine_) return resolve(loopback_address(), where.port);
    endpoint_list endpoints;
    for (const auto& text : where.addresses) {
      // Every host may have the same address on a bridge of its own, such as Docker's.
      const auto address = *parse_ip_address(text);
      if (!is_own_address(address)) endpoints.emplace_back(address, where.port);
    }
    return endpoints;
  }

  endpoint_list candidates() {
    if (server_) return own_server_;
    const auto where = board_ ? board_->read() : std::nullopt;
    endpoint_list endpoints = where ? endpoints_of(*where) : endpoint_list{};
    const std::string host = given_host();
    const bool guesses = place_.way == meeting_by::file && !host.empty() && time_to_guess_.passed();
    if (place_.way != meeting_by::address && !guesses) return endpoints;
    try {
      for (const auto& endpoint : resolve(host, given_port(), until_)) endpoints.push_back(endpoint);
    } catch (const error& unknown) {
      note(unknown);  // A new pod's name resolves only after a while.
    }
    return endpoints;
  }

  std::optional<store::tcp> try_store_at(const asio::ip::tcp::endpoint& endpoint) {
    try {
      auto store = private_access::make<store::tcp>(
          std::make_unique<store_connection>(endpoint, within(time_to_connect)), self_.secret, within(time_to_answer));
      if (server_) store.set(launch_key, self_.job);
      if (store.get(launch_key, within(time_to_answer)) == self_.job) return store;
      obstacle_ = fmt::format("{} port {} serves another job", store.server_address(), endpoint.port());
    } catch (const error& failure) {
      if (failure.code() == errc::unauthorized) throw;
      note(failure);
    }
    return std::nullopt;
  }

  deadline within(duration limit) const { return std::min<deadline>(until_, limit); }

  /// An attempt that the deadline has cut short would only hide an earlier one's cause.
  void note(const error& failure) {
    if (!obstacle_ || !until_.passed()) obstacle_ = failure.what();
  }

  std::string advice() const {
    if (place_.way != meeting_by::file) return "All hosts must be able to reach that of rank 0";
    return fmt::format(
        "Have GANGWAY_SECRET_FILE name a file in a folder that all hosts share and can write to (now {}), "
        "or set MASTER_ADDR to the address of {}",
        board_->folder().string(), place_.launcher == "srun" ? "the step's first node" : "rank 0's host");
  }

  [[noreturn]] void give_up() const {
    fail(errc::timed_out, "rank {} has not found the others within {:.3g} s: {}. {}", place_.rank,
         in_seconds(self_.options.join_timeout), obstacle_.value_or("nobody has said where they meet"), advice());
  }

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
