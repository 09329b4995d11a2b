#pragma once

#include <algorithm>

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/torchrun.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail {

inline bool resolves_to_this_machine(const std::string& host) {
  if (is_this_machine(host)) return true;
  try {
    return std::ranges::any_of(resolve(host, 0), [](const auto& each) { return is_own_address(each.address()); });
  } catch (const error&) {
    return false;  // The name may resolve later, and a joining host keeps retrying it.
  }
}

/// Takes a machine-wide lock for `port`. It is an abstract socket, which has no file and is released on exit.
inline bool try_lock_endpoint(std::uint16_t port) {
  static const auto lock =
      descriptor::checked(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot open a socket");
  sockaddr_un name{.sun_family = AF_UNIX};
  fmt::format_to(&name.sun_path[1], "gangway-rendezvous-{}", port);
  return ::bind(lock.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0;
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE torchrun_endpoint::torchrun_endpoint(std::string_view text, std::uint16_t default_port) {
  const auto parsed = detail::parse_host_and_port(text);
  if (!parsed || parsed->port == 0) {
    detail::fail(errc::invalid_argument, "invalid rendezvous endpoint {}: expected HOST:PORT", detail::excerpt(text));
  }
  host_ = parsed->host;
  port_ = parsed->port.value_or(default_port);
}

GANGWAY_INLINE torchrun_node torchrun_endpoint::choose_driver(std::optional<bool> drives) const {
  const bool is_local = detail::resolves_to_this_machine(host_);
  if (drives ? *drives : is_local && detail::try_lock_endpoint(port_)) return {.drives = true};
  if (!is_local) return {.driver_address = detail::join_address(host_, port_)};
  // The driver already uses this machine's name.
  return {.driver_address = detail::join_address(detail::loopback_address(), port_),
          .host_name = fmt::format("{}-{}", detail::own_host_name(), ::getpid())};
}

GANGWAY_INLINE int torchrun_workers_per_node(const inventory& host, std::string_view kind) {
  if (kind != "auto" && kind != "cpu" && kind != "gpu" && kind != "xpu") {
    detail::fail(errc::invalid_argument, "cannot count workers by {}: expected auto, cpu, gpu or xpu",
                 detail::excerpt(kind));
  }
  const device_pool* pool = host.pool("GPU");
  if (kind == "auto" && pool == nullptr && !host.pools.empty()) pool = &host.pools.front();
  if (kind != "cpu" && pool != nullptr && !pool->devices.empty()) return static_cast<int>(pool->devices.size());
  if (kind == "gpu" || kind == "xpu") {
    detail::fail(errc::job_failed, "--nproc-per-node {} found no GPU on this host; see `gangway probe`", kind);
  }
  const auto cpus = host.amounts.find("CPU");
  return cpus == host.amounts.end() ? 1 : std::max(1, static_cast<int>(cpus->second));
}

}  // namespace gangway
