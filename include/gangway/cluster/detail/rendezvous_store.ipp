#pragma once

#include <gangway/cluster/detail/rendezvous_store.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/interfaces.hpp>
#include <gangway/store/detail/connection.hpp>

namespace gangway::detail {

GANGWAY_INLINE meeting::meeting(const launcher_env& place, const membership& self, std::vector<std::string> addresses,
                                deadline until)
    : place_{place}, self_{self}, addresses_{std::move(addresses)}, until_{until} {
  if (place.way != meeting_by::address) board_.emplace(place, given_host(), until);
  if (place.serves) serve();
}

GANGWAY_INLINE store::tcp meeting::connect() {
  for (backoff pauses{std::chrono::milliseconds{1}, longest_pause}; !until_.passed(); pauses.pause(until_)) {
    for (const auto& endpoint : candidates()) {
      if (auto store = try_store_at(endpoint)) return std::move(*store);
      if (until_.passed()) break;
    }
  }
  give_up();
}

GANGWAY_INLINE std::string meeting::given_host() const {
  if (is_loopback(place_.host) && place_.way != meeting_by::file) return place_.host;
  const bool is_here = is_own_name(place_.host) || (on_one_host() && place_.way != meeting_by::agent_store);
  return is_here ? loopback_address() : place_.host;
}

GANGWAY_INLINE std::uint16_t meeting::given_port() const {
  if (place_.port != 0) return place_.port;
  return static_cast<std::uint16_t>(20'000 + std::stoull(short_digest(place_.launch), nullptr, 16) % 9'000);
}

GANGWAY_INLINE void meeting::serve() {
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

GANGWAY_INLINE meeting::endpoint_list meeting::endpoints_of(const notice& where) const {
  if (where.machine == machine_) return resolve(loopback_address(), where.port);
  endpoint_list endpoints;
  for (const auto& text : where.addresses) {
    // Every host may have the same address on a bridge of its own, such as Docker's.
    const auto address = *parse_ip_address(text);
    if (!is_own_address(address)) endpoints.emplace_back(address, where.port);
  }
  return endpoints;
}

GANGWAY_INLINE meeting::endpoint_list meeting::candidates() {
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

GANGWAY_INLINE std::optional<store::tcp> meeting::try_store_at(const asio::ip::tcp::endpoint& endpoint) {
  try {
    auto store = private_access::make<store::tcp>(std::make_unique<store_connection>(endpoint, within(time_to_connect)),
                                                  self_.secret, within(time_to_answer));
    if (server_) store.set(launch_key, self_.job);
    if (store.get(launch_key, within(time_to_answer)) == self_.job) return store;
    obstacle_ = fmt::format("{} port {} serves another job", store.server_address(), endpoint.port());
  } catch (const error& failure) {
    if (failure.code() == errc::unauthorized) throw;
    note(failure);
  }
  return std::nullopt;
}

GANGWAY_INLINE void meeting::note(const error& failure) {
  if (!obstacle_ || !until_.passed()) obstacle_ = failure.what();
}

GANGWAY_INLINE std::string meeting::advice() const {
  if (place_.way != meeting_by::file) return "All hosts must be able to reach that of rank 0";
  return fmt::format(
      "Have GANGWAY_SECRET_FILE name a file in a folder that all hosts share and can write to (now {}), "
      "or set MASTER_ADDR to the address of {}",
      board_->folder().string(), place_.launcher == "srun" ? "the step's first node" : "rank 0's host");
}

GANGWAY_INLINE void meeting::give_up() const {
  fail(errc::timed_out, "rank {} has not found the others within {:.3g} s: {}. {}", place_.rank,
       in_seconds(self_.options.join_timeout), obstacle_.value_or("nobody has said where they meet"), advice());
}

}  // namespace gangway::detail
