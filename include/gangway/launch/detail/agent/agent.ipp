#pragma once

#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/launch/detail/agent/agent.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE agent::agent(agent_config ticket, equipment found)
    : ticket_{std::move(ticket)},
      equipment_{std::move(found)},
      routes_{find_routes()},
      driver_{routes_.empty() ? ticket_.addresses.front() : routes_.front().address()},
      link_{context_,       driver_,
            ticket_.secret, agent_hello{ticket_.agent, ::getpid(), routes_, equipment_.survey()},
            patience,       [this] { asio::post(context_, [this] { obey(); }); }} {}

GANGWAY_INLINE void agent::run(int quit) {
  asio::posix::stream_descriptor quitting{context_, ::fcntl(quit, F_DUPFD_CLOEXEC, 0)};
  quitting.async_wait(asio::posix::descriptor_base::wait_read, [this](std::error_code) {
    link_.step([&] { link_.machine.disconnected({errc::revoked, "the agent was stopped"}); });
  });
  link_.flush();
  const auto until_finished = asio::make_work_guard(context_);
  context_.run();
}

GANGWAY_INLINE void agent::report(message news) {
  link_.step([&] { link_.machine.report(std::move(news)); });
}

GANGWAY_INLINE void agent::report_exit(worker_id worker, exit_status status, std::string refusal) {
  report(worker_exited{worker, status, std::move(refusal)});
}

GANGWAY_INLINE void agent::obey() {
  for (const auto& order : link_.machine.take_orders()) {
    std::visit([this](const auto& each) { this->carry_out(each); }, order);
  }
  if (link_.machine.wants_output()) resume_output();
  if (link_.machine.finished()) context_.stop();
}

GANGWAY_INLINE void agent::carry_out(const start_worker& order) {
  held_ports_.clear();
  allow_descriptors_for(machine().workers());
  try {
    const scoped_affinity pinned{order.assigned_devices ? equipment_.cpus_for(*order.assigned_devices)
                                                        : std::vector<int>{}};
    start(order);
  } catch (const std::exception& thrown) {
    report_exit(order.worker, {.code = 127}, thrown.what());
  }
}

GANGWAY_INLINE void agent::carry_out(const find_ports& order) {
  held_ports_.clear();
  allow_descriptors_for(order.count);
  const bool has_v6 = std::ranges::any_of(routes_, [](const route& way) { return way.own.find(':') != way.own.npos; });
  const auto family = has_v6 ? asio::ip::tcp::v6() : asio::ip::tcp::v4();
  ports_found found;
  for (int left = order.count; left > 0; --left) {
    const auto& held = held_ports_.emplace_back(context_, asio::ip::tcp::endpoint{family, 0});
    found.ports.push_back(held.local_endpoint().port());
  }
  report(std::move(found));
}

GANGWAY_INLINE std::vector<route> agent::find_routes() const {
  if (is_loopback(driver_address::parse(ticket_.addresses.front()).host)) return {};
  const route_search search{ticket_.addresses, ticket_.secret, patience};
  if (search.found().empty()) throw search.failure();
  return search.found();
}

}  // namespace gangway::detail::control
