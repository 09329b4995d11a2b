#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/join.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::discovery {

GANGWAY_INLINE join::join(std::string driver, host self) : driver_{std::move(driver)}, self_{std::move(self)} {
  if (const auto address = detail::parse_host_and_port(driver_); !address || !address->port) {
    detail::fail(errc::invalid_argument, "the address of the driver to join should be HOST:PORT, but is {}",
                 detail::excerpt(driver_));
  }
  if (self_.name.empty()) self_.name = detail::own_host_name();
  detail::check_hosts({self_});
}

GANGWAY_INLINE host_list join::discover(deadline /*until*/) const { return {self_}; }

GANGWAY_INLINE rendezvous_entry join::enter(deadline /*until*/) { return {.self = self_, .expects_driver = true}; }

GANGWAY_INLINE std::vector<std::string> join::find_driver(deadline /*until*/) { return {driver_}; }

}  // namespace gangway::discovery
