#pragma once

#include <memory>
#include <utility>

#include <gangway/cluster/detail/rendezvous_store.hpp>
#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/locality.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/interfaces.hpp>
#include <gangway/store/detail/client_connection.hpp>

namespace gangway::detail {

GANGWAY_INLINE rendezvous_store::rendezvous_store(const launcher_env& env, const membership& self,
                                                  std::vector<std::string> addresses, deadline until)
    : env_{env}, self_{self}, addresses_{std::move(addresses)}, until_{until}, machine_{short_digest(locality(self))} {
  if (env.method != rendezvous_method::address) locator_.emplace(env, expected_host(), until);
  if (env.serves_store) start_server();
}

GANGWAY_INLINE store::tcp rendezvous_store::connect() {
  for (backoff pauses{std::chrono::milliseconds{1}, max_backoff}; !until_.passed(); pauses.pause(until_)) {
    for (const auto& endpoint : endpoints_to_try()) {
      if (auto store = try_store_at(endpoint)) return std::move(*store);
      if (until_.passed()) break;
    }
  }
  fail_timed_out();
}

GANGWAY_INLINE std::string rendezvous_store::expected_host() const {
  if (is_loopback(env_.host) && env_.method != rendezvous_method::file) return env_.host;
  const bool is_here = is_own_name(env_.host) || (on_one_host() && env_.method != rendezvous_method::torchrun_store);
  return is_here ? loopback_address() : env_.host;
}

GANGWAY_INLINE std::uint16_t rendezvous_store::expected_port() const {
  if (env_.port != 0) return env_.port;
  const auto [first, last] = self_.options.ports.is_any() ? port_range{20'000, 28'999} : self_.options.ports;
  return static_cast<std::uint16_t>(first +
                                    std::stoull(short_digest(env_.launch_id), nullptr, 16) % (last - first + 1));
}

GANGWAY_INLINE void rendezvous_store::start_server() {
  allow_descriptors_for(env_.size);
  const std::string loopback = on_one_host() && !locator_ ? expected_host() : loopback_address();
  const std::string address = on_one_host() ? loopback : every_interface;
  try {
    server_.emplace(self_.secret, address, env_.method == rendezvous_method::torchrun_store ? 0 : expected_port(),
                    self_.options.ports);
  } catch (const error&) {
    if (env_.method != rendezvous_method::file) throw;
    // The expected port is taken. Any port works for the hosts that can read the file.
    server_.emplace(self_.secret, address, 0, self_.options.ports);
  }
  const store_location location{machine_, server_->port(), addresses_};
  own_server_ = resolve(loopback, location.port);
  if (!locator_) return;
  try {
    locator_->publish(location);
  } catch (const error& failure) {
    // Without the file, the others can still find the store at the expected host and port.
    if (env_.method == rendezvous_method::file && !expected_host().empty() && location.port == expected_port()) return;
    fail(failure.code(), "{}. {}", failure.what(), remedy());
  }
}

GANGWAY_INLINE rendezvous_store::endpoint_list rendezvous_store::endpoints_of(const store_location& location) const {
  if (location.machine == machine_) return resolve(loopback_address(), location.port);
  endpoint_list endpoints;
  for (const auto& text : location.addresses) {
    // Skips an address that this host has too, as every host does on Docker's bridge.
    const auto address = *parse_ip_address(text);
    if (!is_own_address(address)) endpoints.emplace_back(address, location.port);
  }
  return endpoints;
}

GANGWAY_INLINE rendezvous_store::endpoint_list rendezvous_store::endpoints_to_try() {
  if (server_) return own_server_;
  const auto location = locator_ ? locator_->look_up() : std::nullopt;
  endpoint_list endpoints = location ? endpoints_of(*location) : endpoint_list{};
  const std::string host = expected_host();
  const bool tries_expected_host =
      env_.method == rendezvous_method::file && !host.empty() && try_expected_host_at_.passed();
  if (env_.method != rendezvous_method::address && !tries_expected_host) return endpoints;
  try {
    for (const auto& endpoint : resolve(host, expected_port(), until_)) endpoints.push_back(endpoint);
  } catch (const error& failure) {
    record_error(failure);  // Tried again: a new pod's name takes a while to resolve.
  }
  return endpoints;
}

GANGWAY_INLINE std::optional<store::tcp> rendezvous_store::try_store_at(const asio::ip::tcp::endpoint& endpoint) {
  try {
    auto store =
        private_access::make<store::tcp>(std::make_unique<store_client_connection>(endpoint, within(connect_timeout)),
                                         self_.secret, within(reply_timeout));
    if (server_) store.set(launch_key, self_.job);
    if (store.get(launch_key, within(reply_timeout)) == self_.job) return store;
    last_error_ =
        fmt::format("the store at {} port {} belongs to another job", store.server_address(), endpoint.port());
  } catch (const error& failure) {
    if (failure.code() == errc::unauthorized) throw;
    record_error(failure);
  }
  return std::nullopt;
}

GANGWAY_INLINE void rendezvous_store::record_error(const error& failure) {
  if (!last_error_ || !until_.passed()) last_error_ = failure.what();
}

GANGWAY_INLINE std::string rendezvous_store::remedy() const {
  if (env_.method != rendezvous_method::file) return "All hosts must be able to reach rank 0's host";
  return fmt::format(
      "Set GANGWAY_SECRET_FILE to a file in a folder that all hosts share and can write to (now {}), "
      "or set MASTER_ADDR to the address of {}",
      locator_->folder().string(), env_.launcher == "srun" ? "the step's first node" : "rank 0's host");
}

GANGWAY_INLINE void rendezvous_store::fail_timed_out() const {
  fail(errc::timed_out, "rank {} has not found the others within {:.3g} s: {}. {}", env_.rank,
       in_seconds(self_.options.join_timeout),
       last_error_.value_or("the address of the rendezvous store has not been published"), remedy());
}

}  // namespace gangway::detail
