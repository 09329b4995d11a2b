#pragma once

#include <algorithm>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/launch/detail/torchrun/master_store.hpp>
#include <gangway/launch/detail/torchrun/store_listener.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE bool resolves_to_this_machine(const std::string& host) {
  if (is_this_machine(host)) return true;
  try {
    return std::ranges::any_of(resolve(host, 0), [](const auto& each) { return is_own_address(each.address()); });
  } catch (const error&) {
    return false;  // The name may resolve later, and a joining host keeps retrying it.
  }
}

/// Where to listen for other hosts that were given `host`. A name or a loopback address may stand for any interface:
/// scripts often say localhost on node 0, and its real address on the other nodes.
inline std::vector<std::string> addresses_behind(const std::string& host) {
  const auto address = parse_ip_address(host);
  if (!address || address->is_loopback() || !is_own_address(*address)) return {every_interface};
  return {address->to_string(), loopback_address()};
}

GANGWAY_INLINE master_store::master_store(const torchrun_options& options, bool is_for_workers)
    : options_{options}, is_for_workers_{is_for_workers} {}

GANGWAY_INLINE master_store::~master_store() = default;

GANGWAY_INLINE void master_store::publish_driver(std::uint16_t driver_port) {
  driver_port_ = driver_port;
  serve_endpoint();
}

// The port may be the same as last time, so the old store must be gone before any host starts a worker.
GANGWAY_INLINE void master_store::on_gang_forming() {
  server_.reset();
  if (driver_port_) serve_endpoint();
}

GANGWAY_INLINE master_store::location master_store::prepare(const rank_env& ranks) {
  if (ranks.place.local_rank != 0) return location_;
  const std::string& given = options_.master_address;
  const bool uses_address =
      options_.has_static_endpoint || (ranks.hosts == 1 && !given.empty() && resolves_to_this_machine(given));
  const bool uses_port =
      options_.master_port != 0 && (!options_.may_change_port || (ranks.hosts == 1 && is_for_workers_));
  location_ = {uses_address ? given : ranks.master_address, uses_port ? options_.master_port : ranks.master_port};
  if (location_.address.empty()) location_.address = loopback_address();

  if (ranks.place.rank == 0) allow_descriptors_for(ranks.place.size);
  if (!is_for_workers_ || !driver_port_) server_.reset();
  if (!is_for_workers_ || ranks.place.rank != 0) return location_;
  if (!server_) serve_gang(ranks, uses_port);
  server_->admit_hosts(ranks.gang_addresses);
  return location_;
}

GANGWAY_INLINE void master_store::serve_gang(const rank_env& ranks, bool uses_given_port) {
  try {
    serve(addresses_to_serve(ranks), location_.port);
  } catch (const error& busy) {
    if (!uses_given_port) throw;
    if (!options_.may_change_port) fail(errc::system, "{}; give this job another --master-port", busy.what());
    location_.port = ranks.master_port;
    serve(addresses_to_serve(ranks), location_.port);
  }
}

GANGWAY_INLINE void master_store::on_workers_gone() {
  try {
    if (driver_port_ && !server_) serve_endpoint();
  } catch (const error&) {
    // Ignored: the next gang tries again, and reports it.
  }
}

GANGWAY_INLINE std::vector<std::string> master_store::addresses_to_serve(const rank_env& ranks) const {
  if (ranks.hosts > 1 && location_.address == ranks.address) return {ranks.address};
  if (ranks.hosts > 1) return addresses_behind(location_.address);
  std::vector<std::string> addresses{loopback_address()};  // A script may name localhost itself.
  if (location_.address == "localhost") return addresses;
  for (const auto& each : resolve(location_.address, 0)) {
    std::string address = each.address().to_string();
    if (each.address().is_unspecified()) return {address};
    if (is_this_machine(address) && std::ranges::count(addresses, address) == 0)
      addresses.push_back(std::move(address));
  }
  return addresses;
}

GANGWAY_INLINE void master_store::serve(const std::vector<std::string>& addresses, std::uint16_t port) {
  server_ = std::make_unique<store_listener>(addresses, port, driver_port_);
}

GANGWAY_INLINE void master_store::serve_endpoint() {
  serve(addresses_behind(options_.master_address), options_.master_port);
}

}  // namespace gangway::detail::control
