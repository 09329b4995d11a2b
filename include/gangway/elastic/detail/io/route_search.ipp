#pragma once

#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE route_search::route_search(const std::vector<std::string>& addresses, const secret& key,
                                          deadline until) {
  asio::io_context context{1};
  clock::time_point end = until.when();
  for (const auto& target : endpoints_of(addresses, until)) {
    const auto link = std::make_shared<control_connection>(asio::ip::tcp::socket{context}, key);
    link->on_opened = [&, target, &opened = *link](const asio::ip::address& own) {
      found_.push_back({target.address().to_string(), target.port(), own.to_string()});
      end = std::min(end, clock::now() + lead_of_the_first);
      opened.on_closed = nullptr;
      opened.close({errc::revoked, "is reached"});
    };
    link->on_closed = [this, target, &closed = *link](const error& cause) {
      note_failure(join_address(target.address().to_string(), target.port()), cause, closed.was_refused());
    };
    link->call({target}, until.remaining());
  }
  // Each call has its own deadline, which gives its cause.
  while ((found_.empty() ? context.run_one() : context.run_one_until(end)) > 0) {
  }
  std::ranges::sort(found_, {}, &route::driver);
}

GANGWAY_INLINE error route_search::failure() const {
  return {is_stranger_ ? errc::unauthorized : errc::peer_lost, fmt::format("the driver {}", fmt::join(causes_, "; "))};
}

GANGWAY_INLINE std::vector<asio::ip::tcp::endpoint> route_search::endpoints_of(
    const std::vector<std::string>& addresses, deadline until) {
  std::vector<asio::ip::tcp::endpoint> all;
  for (const std::string& address : addresses) {
    const auto driver = driver_address::parse(address);
    try {
      for (const auto& each : resolve(driver.host, driver.port, until)) all.push_back(each);
    } catch (const error& unknown) {
      note_failure(address, {unknown.code(), fmt::format("is unknown: {}", unknown.what())}, false);
    }
  }
  return all;
}

GANGWAY_INLINE void route_search::note_failure(const std::string& address, const error& cause, bool was_refused) {
  causes_.push_back(fmt::format("at {} {}", address, cause.what()));
  is_stranger_ |= cause.code() == errc::unauthorized;
  if (was_refused) refusals_.insert(address);
}

}  // namespace gangway::detail::control
