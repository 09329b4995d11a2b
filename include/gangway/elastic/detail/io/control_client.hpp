#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/detail/io/tick_timer.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail::control {

/// Runs a `worker_machine` or an `agent_machine` against a real driver. The context runs out of work once the link
/// has closed.
template <class Machine>
class control_client {
 public:
  /// Held whenever the machine is used from here. Other threads take it, use the machine, and then post `flush`.
  std::mutex mutex;
  Machine machine;

  /// `changed` is called under the lock after anything has happened.
  template <class Hello>
  control_client(asio::io_context& context, const std::string& address, const secret& key, Hello hello,
                 duration patience, std::function<void()> changed)
      : machine{clock::now(), std::move(hello), patience},
        channel_{std::make_shared<control_connection>(asio::ip::tcp::socket{context}, key)},
        pacer_{context, [this] { step([&] { machine.tick(pacer_.now()); }); }},
        changed_{std::move(changed)} {
    channel_->on_messages = [this](const std::vector<message>& messages) {
      step([&] {
        for (const message& each : messages) machine.receive(pacer_.now(), each);
      });
    };
    channel_->on_closed = [this, address](const error& cause) {
      pacer_.stop();
      step([&] { machine.disconnected({cause.code(), fmt::format("the driver at {} {}", address, cause.what())}); });
    };
    const auto driver = driver_address::parse(address);
    const deadline until{patience};
    const auto endpoints = resolve(driver.host, driver.port, until);
    channel_->call(endpoints, until.remaining());
  }

  void flush() {
    step([] {});
  }

  /// From within `changed`. It goes ahead of the machine's messages, and even if the machine has ended.
  void send_aside(message what) { channel_->send(std::move(what)); }

  template <class Input>
  void step(Input&& input) {
    std::unique_lock lock{mutex};
    input();
    changed_();
    for (message& each : machine.take_messages()) channel_->send(std::move(each));
    if (!machine.ending()) return pacer_.wake_by(machine.next_tick());
    lock.unlock();
    channel_->close_connection();
  }

 private:
  std::shared_ptr<control_connection> channel_;
  tick_timer pacer_;
  std::function<void()> changed_;
};

}  // namespace gangway::detail::control
