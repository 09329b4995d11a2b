#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/detail/io/driver_locator.hpp>
#include <gangway/elastic/detail/io/tick_timer.hpp>

namespace gangway::detail::control {

/// A client's machine that can go from one driver to the next.
template <class Machine>
concept follows_drivers = requires(Machine machine, const std::vector<route>& routes) {
  machine.attach(clock::time_point{}, routes);
  machine.is_detached();
};

/// The I/O for a client's state machine, such as a `worker_machine` or an `agent_machine`: it connects to the driver,
/// feeds the machine messages and ticks, and sends what it queues. The context stops once the machine has ended and the
/// connection has closed.
template <class Machine>
class control_client {
 public:
  /// Guards `machine`. Another thread locks it, uses the machine, and calls `post_flush`.
  std::mutex mutex;
  Machine machine;

  /// `on_change` is called under the lock after each input to the machine. With the path of a `driver_locator`, the
  /// client connects to each driver that this names, and not to `address`.
  template <class Hello>
  control_client(asio::io_context& context, std::string address, secret key, Hello hello, duration timeout,
                 std::function<void()> on_change, const std::string& locator = {})
      : machine{make_machine(std::move(hello), timeout, !locator.empty())},
        context_{context},
        address_{std::move(address)},
        key_{std::move(key)},
        timeout_{timeout},
        timer_{context, [this] { step([&] { machine.tick(timer_.now()); }); }},
        on_change_{std::move(on_change)} {
    if (!locator.empty()) locator_.emplace(locator);
    if (const auto first = locator_ ? locator_->poll() : std::nullopt) move_to(*first);
    connect();
    if (locator_) await_successor();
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
  void send_directly(const message& what) {
    if (connection_) connection_->send(what);
  }

  /// The driver's address. Call it under the lock, or on the context.
  const std::string& address() const { return address_; }

 private:
  template <class Hello>
  static Machine make_machine(Hello hello, duration timeout, bool may_fail_over) {
    if constexpr (follows_drivers<Machine>) {
      return {clock::now(), std::move(hello), timeout, may_fail_over};
    } else {
      return {clock::now(), std::move(hello), timeout};
    }
  }

  void connect() {
    connection_ = std::make_shared<control_connection>(asio::ip::tcp::socket{context_}, key_);
    connection_->on_messages = [this](const std::vector<message>& messages) {
      step([&] {
        for (const message& each : messages) machine.receive(timer_.now(), each);
      });
    };
    connection_->on_closed = [this](const error& cause) {
      const auto kept_while_closing = std::exchange(connection_, nullptr);
      step([&] { machine.disconnected({cause.code(), cause.what()}); });
    };
    connection_->connect(address_, timeout_);
  }

  /// Closes the connection without telling the machine.
  void hang_up() {
    const auto last = std::exchange(connection_, nullptr);
    if (!last) return;
    last->on_closed = nullptr;
    last->close({errc::revoked, "the driver was given up"});
  }

  void move_to(const driver_location& next) {
    address_ = next.address();
    epoch_ = next.epoch;
  }

  /// A successor is looked for even while the driver seems well: that one may be frozen, or have lost its lease. This
  /// has its own timer, because frequent ticks would slow the machine's clock, and so its heartbeats, under load.
  void await_successor() {
    poll_timer_.expires_after(driver_locator_reader::poll_interval);
    poll_timer_.async_wait([this](std::error_code cancelled) {
      if (cancelled) return;
      step([&] {
        if (machine.end_cause()) return;
        await_successor();
        if (const auto next = locator_->poll(); next && next->epoch > epoch_) follow(*next);
      });
    });
  }

  void follow(const driver_location& next) {
    if constexpr (follows_drivers<Machine>) {
      hang_up();
      move_to(next);
      machine.attach(timer_.now(), next.routes);
      connect();
    }
  }

  void finish_step(std::unique_lock<std::mutex>& lock) {
    on_change_();
    for (const message& each : machine.take_messages()) send_directly(each);
    if constexpr (follows_drivers<Machine>) {
      if (machine.is_detached()) hang_up();
    }
    if (!machine.end_cause()) {
      if (const auto due = machine.next_tick(); due != clock::time_point::max()) timer_.wake_by(due);
      return;
    }
    poll_timer_.cancel();
    timer_.stop();
    lock.unlock();
    if (const auto last = connection_) last->close_gracefully();
  }

  asio::io_context& context_;
  std::string address_;
  secret key_;
  duration timeout_;
  std::optional<driver_locator_reader> locator_;
  std::uint64_t epoch_ = 0;
  std::shared_ptr<control_connection> connection_;  ///< Null once it has closed.
  tick_timer timer_;
  asio::steady_timer poll_timer_{context_};
  std::function<void()> on_change_;
};

}  // namespace gangway::detail::control
