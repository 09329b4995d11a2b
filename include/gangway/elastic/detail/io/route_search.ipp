#pragma once

#include <fmt/ranges.h>

#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE route_search::route_search(const std::vector<std::string>& addresses, const secret& key, deadline until,
                                          const std::stop_token& cancel) {
  asio::io_context context{1};
  const std::stop_callback stop{cancel, [&] { context.stop(); }};
  clock::time_point end = until.when();
  for (const auto& target : resolve_all(addresses, until)) {
    const auto connection = std::make_shared<control_connection>(asio::ip::tcp::socket{context}, key);
    connection->on_opened = [&, target, &opened = *connection](const asio::ip::address& local) {
      found_.push_back({target.address().to_string(), target.port(), local.to_string()});
      end = std::min(end, clock::now() + wait_after_first_route);
      opened.on_closed = nullptr;
      opened.close({errc::revoked, "the route search has finished"});
    };
    const std::string address = join_address(target.address().to_string(), target.port());
    connection->on_closed = [this, address, &closed = *connection](const error& cause) {
      record_failure(address, cause, closed.was_refused());
    };
    connection->connect(address, {target}, until.remaining());
  }
  // Until a route is found, each connection runs to its own deadline, so that it reports why it failed.
  while ((found_.empty() ? context.run_one() : context.run_one_until(end)) > 0) {
  }
  std::ranges::sort(found_, {}, &route::driver);
}

GANGWAY_INLINE error route_search::failure() const {
  return {secret_mismatch_ ? errc::unauthorized : errc::peer_lost, fmt::format("{}", fmt::join(causes_, "; "))};
}

GANGWAY_INLINE std::vector<asio::ip::tcp::endpoint> route_search::resolve_all(const std::vector<std::string>& addresses,
                                                                              deadline until) {
  std::vector<asio::ip::tcp::endpoint> all;
  for (const std::string& address : addresses) {
    const auto driver = driver_address::parse(address);
    try {
      for (const auto& each : resolve(driver.host, driver.port, until)) all.push_back(each);
    } catch (const error& unknown) {
      record_failure(address,
                     {unknown.code(), fmt::format("cannot find the driver at {}: {}", address, unknown.what())}, false);
    }
  }
  return all;
}

GANGWAY_INLINE void route_search::record_failure(const std::string& address, const error& cause, bool was_refused) {
  causes_.emplace_back(cause.what());
  secret_mismatch_ |= cause.code() == errc::unauthorized;
  if (was_refused) refused_addresses_.insert(address);
}

}  // namespace gangway::detail::control
