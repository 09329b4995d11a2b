#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/post.hpp>

#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/detail/io/tick_timer.hpp>

namespace gangway::detail::control {

/// The I/O for a client's state machine, such as a `worker_machine` or an `agent_machine`: it connects to the driver,
/// feeds the machine messages and ticks, and sends what it queues. The context stops once the connection has closed.
template <class Machine>
class control_client {
 public:
  /// Guards `machine`. Another thread locks it, uses the machine, and calls `post_flush`.
  std::mutex mutex;
  Machine machine;

  /// `on_change` is called under the lock after each input to the machine.
  template <class Hello>
  control_client(asio::io_context& context, const std::string& address, const secret& key, Hello hello,
                 duration timeout, std::function<void()> on_change)
      : machine{clock::now(), std::move(hello), timeout},
        context_{context},
        address_{address},
        connection_{std::make_shared<control_connection>(asio::ip::tcp::socket{context}, key)},
        timer_{context, [this] { step([&] { machine.tick(timer_.now()); }); }},
        on_change_{std::move(on_change)} {
    connection_->on_messages = [this](const std::vector<message>& messages) {
      step([&] {
        for (const message& each : messages) machine.receive(timer_.now(), each);
      });
    };
    connection_->on_closed = [this](const error& cause) {
      timer_.stop();
      step([&] { machine.disconnected({cause.code(), cause.what()}); });
    };
    connection_->connect(address, timeout);
  }

  /// Runs `input` under the lock, and then flushes. Call it on the context.
  template <class Input>
  void step(Input&& input) {
    std::unique_lock lock{mutex};
    input();
    finish_step(lock);
  }

  /// Sends the machine's queued messages, and closes the connection if the machine has ended. Call it on the context.
  void flush() {
    std::unique_lock lock{mutex};
    finish_step(lock);
  }

  /// Schedules `flush` from any thread.
  void post_flush() {
    asio::post(context_, std::function<void()>{[this] { flush(); }});
  }

  /// Sends a message ahead of the machine's queue, even if the machine has ended. Call it from `on_change`.
  void send_directly(const message& what) { connection_->send(what); }

  /// The driver's address. Call it under the lock.
  const std::string& address() const { return address_; }

 private:
  void finish_step(std::unique_lock<std::mutex>& lock) {
    on_change_();
    for (const message& each : machine.take_messages()) connection_->send(each);
    if (!machine.end_cause()) return timer_.wake_by(machine.next_tick());
    lock.unlock();
    connection_->close_gracefully();
  }

  asio::io_context& context_;
  std::string address_;
  std::shared_ptr<control_connection> connection_;
  tick_timer timer_;
  std::function<void()> on_change_;
};

}  // namespace gangway::detail::control
