#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <asio/executor_work_guard.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>

#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/io/control_client.hpp>
#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/launch/detail/agent/agent_machine.hpp>
#include <gangway/launch/detail/agent/host_devices.hpp>
#include <gangway/launch/detail/agent/scoped_affinity.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

/// Runs one host's workers for the driver. What a worker is, a process or a thread, is up to the class derived from
/// this one. All of it runs on the thread that calls `run`.
class agent {
 public:
  agent(agent_config ticket, equipment found)
      : ticket_{std::move(ticket)},
        equipment_{std::move(found)},
        routes_{find_routes()},
        driver_{routes_.empty() ? ticket_.addresses.front() : routes_.front().address()},
        link_{context_,       driver_,
              ticket_.secret, agent_hello{ticket_.agent, ::getpid(), routes_, equipment_.survey()},
              patience,       [this] { asio::post(context_, [this] { obey(); }); }} {}
  virtual ~agent() = default;

  /// Returns when the driver is lost or `quit` is readable, and every worker has then been killed.
  void run(int quit) {
    asio::posix::stream_descriptor quitting{context_, ::fcntl(quit, F_DUPFD_CLOEXEC, 0)};
    quitting.async_wait(asio::posix::descriptor_base::wait_read, [this](std::error_code) {
      link_.step([&] { link_.machine.disconnected({errc::revoked, "the agent was stopped"}); });
    });
    link_.flush();
    const auto until_finished = asio::make_work_guard(context_);
    context_.run();
  }

 protected:
  /// Must lead to a `report_exit`, unless it throws.
  virtual void start(const start_worker& order) = 0;
  virtual void signal(const signal_worker& order) = 0;
  virtual void resume_output() {}

  void report(message news) {
    link_.step([&] { link_.machine.report(std::move(news)); });
  }
  void report_exit(worker_id worker, exit_status status, std::string refusal = {}) {
    report(worker_exited{worker, status, std::move(refusal)});
  }

  asio::io_context& context() { return context_; }
  const agent_config& ticket() const { return ticket_; }
  const std::string& driver() const { return driver_; }
  const equipment& host_equipment() const { return equipment_; }
  const agent_machine& machine() const { return link_.machine; }

 private:
  static constexpr duration patience = std::chrono::seconds{30};

  void obey() {
    for (const auto& order : link_.machine.take_orders()) {
      std::visit([this](const auto& each) { this->carry_out(each); }, order);
    }
    if (link_.machine.wants_output()) resume_output();
    if (link_.machine.finished()) context_.stop();
  }

  void carry_out(const signal_worker& order) { signal(order); }

  void carry_out(const start_worker& order) {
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

  /// Holding them for now keeps another agent on this machine from finding the same.
  void carry_out(const find_ports& order) {
    held_ports_.clear();
    allow_descriptors_for(order.count);
    const bool has_v6 =
        std::ranges::any_of(routes_, [](const route& way) { return way.own.find(':') != way.own.npos; });
    const auto family = has_v6 ? asio::ip::tcp::v6() : asio::ip::tcp::v4();
    ports_found found;
    for (int left = order.count; left > 0; --left) {
      const auto& held = held_ports_.emplace_back(context_, asio::ip::tcp::endpoint{family, 0});
      found.ports.push_back(held.local_endpoint().port());
    }
    report(std::move(found));
  }

  /// None if the driver is on loopback, where there is nothing to find out.
  std::vector<route> find_routes() const {
    if (is_loopback(driver_address::parse(ticket_.addresses.front()).host)) return {};
    const route_search search{ticket_.addresses, ticket_.secret, patience};
    if (search.found().empty()) throw search.failure();
    return search.found();
  }

  asio::io_context context_{1};
  agent_config ticket_;
  equipment equipment_;
  std::vector<route> routes_;
  std::string driver_;  ///< The address at which this host reaches it.
  std::vector<asio::ip::tcp::socket> held_ports_;
  control_client<agent_machine> link_;
};

}  // namespace gangway::detail::control
