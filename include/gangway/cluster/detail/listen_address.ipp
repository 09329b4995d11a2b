#pragma once

#include <gangway/cluster/detail/listen_address.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::optional<std::string> chosen_address() {
  if (const auto given = variable("GANGWAY_ADDRESS")) return resolve(*given, 0).front().address().to_string();
  const auto names = variable("GANGWAY_NETWORK_INTERFACE");
  if (!names) return std::nullopt;
  for (const auto name : words_of(*names, ", ")) {
    for (const auto& own : own_addresses()) {
      if (own.interface == name) return own.address.to_string();
    }
  }
  fail(errc::bad_input, "GANGWAY_NETWORK_INTERFACE is {}, but no such interface here is up and has an address",
       excerpt(*names));
}

inline bool is_on_one_host(const launcher_env& place, const std::optional<std::string>& chosen) {
  if (place.local_size == place.size) return true;
  // Beside torchrun's own store, "localhost" may only be what the first host calls itself.
  return place.way == meeting_by::address && is_loopback(place.host) && (!chosen || is_loopback(*chosen));
}

GANGWAY_INLINE std::vector<std::string> offered_addresses(const launcher_env& place,
                                                          const std::optional<std::string>& chosen) {
  if (is_on_one_host(place, chosen)) return {};
  if (chosen) return {*chosen};
  std::vector<std::string> offered;
  for (const auto& own : addresses_to_offer()) {
    const bool is_named = own.address == parse_ip_address(place.host);
    if (!own.address.is_loopback()) offered.insert(is_named ? offered.begin() : offered.end(), own.address.to_string());
  }
  if (offered.empty()) offered.push_back(loopback_address());
  return offered;
}

GANGWAY_INLINE network_choice::network_choice(store::tcp& store, const launcher_env& place, deadline until)
    : store_{store}, place_{place}, until_{until} {}

GANGWAY_INLINE std::string network_choice::address(const std::vector<std::string>& offered) {
  const std::string size = std::to_string(place_.size);
  if (const auto other = store_.claim("gangway/size", size); other != size) {
    fail(errc::mismatch, "rank {} expects a group of {}, but another one of {}", place_.rank, size, other);
  }
  if (store_.add(key_of(place_.rank) + "/count", 1) > 1) {
    fail(errc::mismatch, "two members have joined as rank {}", place_.rank);
  }
  store_.set(key_of(place_.rank), store_.server_address());
  if (place_.serves) store_.set(choice_key, choose(offered));
  const auto choice = store_.get(choice_key, until_);
  if (!choice) fail(errc::timed_out, "not all the {} processes of {} have joined in time", size, place_.launcher);
  return own_end(*choice);
}

GANGWAY_INLINE std::string network_choice::choose(const std::vector<std::string>& offered) {
  std::set<std::string> reached;
  for (int rank = 0; rank < place_.size; ++rank) {
    const auto address = store_.get(key_of(rank), until_);
    if (!address) {
      throw error{errc::timed_out, fmt::format("rank {} of {} has not joined in time", rank, place_.size), rank};
    }
    if (!is_loopback(*address)) reached.insert(*address);
  }
  if (reached.empty()) return loopback_address();
  const auto last = std::find_first_of(offered.rbegin(), offered.rend(), reached.begin(), reached.end());
  // With none, they came through a gateway that translates addresses.
  return last != offered.rend() ? *last : offered.front();
}

GANGWAY_INLINE std::string network_choice::own_end(const std::string& choice) const {
  if (is_loopback(store_.server_address())) return choice;
  const auto chosen = parse_ip_address(choice);
  if (!chosen) fail(errc::protocol, "the others have chosen {}, which is no IP address", excerpt(choice));
  const auto routed = address_towards(*chosen);
  return routed && !routed->is_loopback() ? routed->to_string() : store_.local_address();
}

}  // namespace gangway::detail
