#pragma once

#include <algorithm>
#include <set>
#include <string_view>

#include <gangway/cluster/detail/listen_address.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::optional<std::string> configured_address() {
  if (const auto given = variable("GANGWAY_ADDRESS")) return resolve(*given, 0).front().address().to_string();
  const auto names = variable("GANGWAY_NETWORK_INTERFACE");
  if (!names) return std::nullopt;
  for (const auto name : words_of(*names, ", ")) {
    for (const auto& own : own_addresses()) {
      if (own.interface == name) return own.address.to_string();
    }
  }
  fail(errc::bad_input, "GANGWAY_NETWORK_INTERFACE is {}, but no such interface on this host is up and has an address",
       excerpt(*names));
}

inline bool is_on_one_host(const launcher_env& env, const std::optional<std::string>& configured) {
  if (env.local_size == env.size) return true;
  // With torchrun's store, "localhost" proves nothing: it may be only what the first host calls itself.
  return env.method == rendezvous_method::address && is_loopback(env.host) && (!configured || is_loopback(*configured));
}

GANGWAY_INLINE std::vector<std::string> offered_addresses(const launcher_env& env,
                                                          const std::optional<std::string>& configured) {
  if (is_on_one_host(env, configured)) return {};
  if (configured) return {*configured};
  std::vector<std::string> offered;
  for (const auto& own : addresses_to_offer()) {
    const bool is_named = own.address == parse_ip_address(env.host);
    if (!own.address.is_loopback()) offered.insert(is_named ? offered.begin() : offered.end(), own.address.to_string());
  }
  if (offered.empty()) offered.push_back(loopback_address());
  return offered;
}

/// The key under which a rank stores the address at which it reached the store.
inline std::string reached_address_key(int rank) { return fmt::format("gangway/reached/{}", rank); }

/// On the serving process: waits for every rank's report, and returns the serving host's address on the shared network.
inline std::string choose_shared_network(store::tcp& store, int size, const std::vector<std::string>& offered,
                                         deadline until) {
  std::set<std::string> reached;
  for (int rank = 0; rank < size; ++rank) {
    const auto address = store.get(reached_address_key(rank), until);
    if (!address) throw error{errc::timed_out, fmt::format("rank {} of {} has not joined in time", rank, size), rank};
    if (!is_loopback(*address)) reached.insert(*address);
  }
  if (reached.empty()) return loopback_address();
  const auto last = std::find_first_of(offered.rbegin(), offered.rend(), reached.begin(), reached.end());
  // If no offered address was used, the others connected through NAT.
  return last != offered.rend() ? *last : offered.front();
}

/// This host's address on the route to `chosen`, which is an address of the serving host.
inline std::string own_address_towards(const store::tcp& store, const std::string& chosen) {
  if (is_loopback(store.server_address())) return chosen;
  const auto parsed = parse_ip_address(chosen);
  if (!parsed)
    fail(errc::protocol, "the rendezvous store names the network {}, which is not an IP address", excerpt(chosen));
  const auto routed = address_towards(*parsed);
  return routed && !routed->is_loopback() ? routed->to_string() : store.local_address();
}

GANGWAY_INLINE std::string agree_on_listen_address(store::tcp& store, const launcher_env& env,
                                                   const std::vector<std::string>& offered, deadline until) {
  constexpr std::string_view network_key = "gangway/network";
  const std::string size = std::to_string(env.size);
  if (const auto other = store.claim("gangway/size", size); other != size) {
    fail(errc::mismatch, "rank {} expects a group of {}, but another rank expects {}", env.rank, size, other);
  }
  if (store.add(reached_address_key(env.rank) + "/count", 1) > 1) {
    fail(errc::mismatch, "two members have joined as rank {}", env.rank);
  }
  store.set(reached_address_key(env.rank), store.server_address());
  if (env.serves_store) store.set(network_key, choose_shared_network(store, env.size, offered, until));
  const auto chosen = store.get(network_key, until);
  if (!chosen) fail(errc::timed_out, "not all {} processes of {} have joined in time", size, env.launcher);
  return own_address_towards(store, *chosen);
}

}  // namespace gangway::detail
