#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail::control {

/// Which of a driver's addresses this host reaches. Trying them is the only way to know: names may not resolve, and two
/// hosts may both have a network such as 172.17.0.0/16 that they do not share. Only the secret proves it is the driver.
class route_search {
 public:
  route_search(const std::vector<std::string>& addresses, const secret& key, deadline until) {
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

  /// In the order of the driver's addresses as text, which is the same on every host.
  const std::vector<route>& found() const { return found_; }

  /// Why none was found.
  error failure() const {
    return {is_stranger_ ? errc::unauthorized : errc::peer_lost,
            fmt::format("the driver {}", fmt::join(causes_, "; "))};
  }

  /// Whether the host at that address answered that nothing listens there.
  bool was_refused_at(const std::string& address) const { return refusals_.contains(address); }

 private:
  static constexpr duration lead_of_the_first = std::chrono::milliseconds{250};

  std::vector<asio::ip::tcp::endpoint> endpoints_of(const std::vector<std::string>& addresses, deadline until) {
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

  void note_failure(const std::string& address, const error& cause, bool was_refused) {
    causes_.push_back(fmt::format("at {} {}", address, cause.what()));
    is_stranger_ |= cause.code() == errc::unauthorized;
    if (was_refused) refusals_.insert(address);
  }

  std::vector<route> found_;
  std::vector<std::string> causes_;
  std::set<std::string> refusals_;
  bool is_stranger_ = false;
};

}  // namespace gangway::detail::control
