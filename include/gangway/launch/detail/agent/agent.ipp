#pragma once

#include <algorithm>
#include <utility>
#include <variant>

#include <asio/executor_work_guard.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <fcntl.h>

#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/launch/detail/agent/agent.hpp>
#include <gangway/launch/detail/agent/scoped_affinity.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

inline std::vector<std::string> outward_addresses() {
  std::vector<std::string> found;
  for (const own_address& each : own_addresses()) {
    if (!each.address.is_loopback()) found.push_back(each.address.to_string());
  }
  return found;
}

GANGWAY_INLINE agent::agent(const agent_config& config, host_devices devices)
    : agent{config, std::move(devices), find_routes(config)} {}

GANGWAY_INLINE agent::agent(agent_config config, host_devices devices, const std::vector<route>& routes)
    : config_{std::move(config)},
      devices_{std::move(devices)},
      client_{context_,
              routes.empty() ? config_.addresses.front() : routes.front().address(),
              config_.secret,
              agent_hello{config_.agent, ::getpid(), routes, devices_.for_driver(), outward_addresses(), config_.host},
              connect_timeout,
              [this] { post([this] { execute_orders(); }); },
              config_.locator} {}

GANGWAY_INLINE void agent::run(int quit) {
  asio::posix::stream_descriptor quit_watch{context_, ::fcntl(quit, F_DUPFD_CLOEXEC, 0)};
  quit_watch.async_wait(asio::posix::descriptor_base::wait_read, [this](std::error_code) {
    client_.step([&] { client_.machine.disconnected({errc::revoked, "the agent was stopped"}); });
  });
  client_.flush();
  const auto until_finished = asio::make_work_guard(context_);
  context_.run();
}

GANGWAY_INLINE void agent::add_driver_variables(command& worker) const {
  worker.environment["GANGWAY_DRIVER"] = reachable_driver();
  worker.environment["GANGWAY_LOCATOR"] = config_.locator.empty() ? std::nullopt : std::optional{config_.locator};
}

GANGWAY_INLINE void agent::report(message what) {
  client_.step([&] { client_.machine.report(std::move(what)); });
}

GANGWAY_INLINE void agent::report_exit(worker_id worker, exit_status status, std::string start_error) {
  report(worker_exited{worker, status, std::move(start_error)});
}

GANGWAY_INLINE void agent::post(std::function<void()> task) { asio::post(context_, std::move(task)); }

GANGWAY_INLINE void agent::execute_orders() {
  for (const auto& order : client_.machine.take_orders()) {
    std::visit([this](const auto& each) { this->execute(each); }, order);
  }
  if (client_.machine.wants_output()) resume_output();
  if (client_.machine.finished()) context_.stop();
}

GANGWAY_INLINE void agent::execute(const start_worker& order) {
  reserved_ports_.clear();
  allow_descriptors_for(machine().workers());
  try {
    const scoped_affinity pinned{order.assigned_devices ? devices_.cpus_for(*order.assigned_devices)
                                                        : std::vector<int>{}};
    start(order);
  } catch (const std::exception& thrown) {
    report_exit(order.worker, {.code = 127}, thrown.what());
  }
}

GANGWAY_INLINE void agent::execute(const find_ports& order) {
  on_gang_forming();
  reserved_ports_.clear();
  allow_descriptors_for(order.count);
  const bool has_v6 = std::ranges::any_of(machine().routes(),
                                          [](const route& each) { return each.own.find(':') != std::string::npos; });
  const auto family = has_v6 ? asio::ip::tcp::v6() : asio::ip::tcp::v4();
  ports_found found;
  reserved_ports_ = reserve_ports(context_, family, order.count, order.ports);
  for (const auto& bound : reserved_ports_) found.ports.push_back(bound.local_endpoint().port());
  report(std::move(found));
}

GANGWAY_INLINE std::vector<route> agent::find_routes(const agent_config& config) {
  if (!config.locator.empty()) return driver_locator_reader{config.locator}.poll().value().routes;
  if (is_loopback(driver_address::parse(config.addresses.front()).host)) return {};
  const route_search search{config.addresses, config.secret, connect_timeout};
  if (search.found().empty()) throw search.failure();
  return search.found();
}

}  // namespace gangway::detail::control
