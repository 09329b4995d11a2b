#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <asio/executor_work_guard.hpp>
#include <asio/ip/host_name.hpp>
#include <asio/ip/udp.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>

#include <gangway/elastic/detail/agent_machine.hpp>
#include <gangway/elastic/detail/descriptor_limit.hpp>
#include <gangway/elastic/detail/uplink.hpp>
#include <gangway/elastic/launcher.hpp>
#include <gangway/launch/detail/equipment.hpp>

namespace gangway::detail::control {

/// Runs one host's workers for the driver. What a worker is, a process or a thread, is up to the class derived from
/// this one. All of it runs on the thread that calls `run`.
class agent {
 public:
  agent(agent_ticket ticket, equipment found)
      : ticket_{std::move(ticket)},
        equipment_{std::move(found)},
        address_{own_address()},
        link_{context_,
              ticket_.driver,
              ticket_.secret,
              agent_hello{ticket_.agent, ::getpid(), address_.to_string(), equipment_.survey()},
              std::chrono::seconds{60},
              [this] { asio::post(context_, [this] { obey(); }); }} {}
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
  const agent_ticket& ticket() const { return ticket_; }
  const equipment& host_equipment() const { return equipment_; }
  const agent_machine& machine() const { return link_.machine; }

 private:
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
      const scoped_affinity pinned{order.kit ? equipment_.cpus_for(*order.kit) : std::vector<int>{}};
      start(order);
    } catch (const std::exception& thrown) {
      report_exit(order.worker, {.code = 127}, thrown.what());
    }
  }

  /// Holding them for now keeps another agent on this machine from finding the same.
  void carry_out(const find_ports& order) {
    held_ports_.clear();
    allow_descriptors_for(order.count);
    ports_found found;
    for (int left = order.count; left > 0; --left) {
      const auto& held = held_ports_.emplace_back(context_, asio::ip::tcp::endpoint{address_, 0});
      found.ports.push_back(held.local_endpoint().port());
    }
    report(std::move(found));
  }

  /// This host's address on the route to the driver. Connecting a datagram socket finds it and sends nothing.
  asio::ip::address own_address() {
    const auto driver = driver_address::parse(ticket_.driver);
    asio::ip::udp::socket route{context_};
    route.connect({resolve(driver.host, driver.port).front().address(), driver.port});
    return route.local_endpoint().address();
  }

  asio::io_context context_{1};
  agent_ticket ticket_;
  equipment equipment_;
  asio::ip::address address_;
  std::vector<asio::ip::tcp::socket> held_ports_;
  uplink<agent_machine> link_;
};

/// Throws unless the host is this machine. Any loopback address is, so one machine can play several hosts.
inline void require_local(const std::string& host) {
  std::error_code not_an_address;
  const auto address = asio::ip::make_address(host, not_an_address);
  const std::string name = lower_case(host);
  const std::string own = lower_case(asio::ip::host_name());
  if (not_an_address ? name == "localhost" || name == own || name == own.substr(0, own.find('.'))
                     : address.is_loopback()) {
    return;
  }
  fail(errc::unsupported,
       "{} is another machine, and workers can be started only on this one: name it localhost, {}, or an address such "
       "as 127.0.0.2",
       host, own);
}

}  // namespace gangway::detail::control
