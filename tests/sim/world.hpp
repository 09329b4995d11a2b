#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/driver/effects.hpp>
#include <gangway/elastic/detail/protocol/message_codec.hpp>

namespace sim {

namespace gw = gangway;
using namespace gangway::detail::control;
using namespace std::chrono_literals;
using gw::duration;
using time_point = gw::clock::time_point;
using action = std::function<void()>;

/// Random numbers without the standard distributions, which differ between libraries. A seed must be portable.
class random_source {
 public:
  explicit random_source(std::uint64_t seed) : bits_{seed} {}

  int between(int least, int most) { return least + static_cast<int>(bits_() % (most - least + 1)); }
  bool one_in(int chances) { return between(1, chances) == 1; }
  duration up_to(duration most) { return duration{1 + static_cast<std::int64_t>(bits_() % most.count())}; }

  template <class Items>
  auto& pick(Items& items) {
    return items[bits_() % items.size()];
  }

 private:
  std::mt19937_64 bits_;
};

struct process {
  int pid = 0;
  std::string host;
  bool alive = true;
  bool frozen = false;
  std::vector<action> backlog;  ///< Actions that came due while it was frozen.

  virtual ~process() = default;
};

/// The epoch is 0 in a job with no arbiter.
struct driver_location {
  std::uint64_t epoch = 0;
  process* driver = nullptr;
};

struct client_process : process {
  connection_id connection = 0;
  std::uint64_t epoch = 0;  ///< Of the driver that it has last connected to.
  const driver_location* locator = nullptr;

  virtual void receive(const message& what) = 0;
  virtual void disconnected() = 0;
};

/// A simulated clock, and a network that behaves like TCP: a connection delivers in order, with random delays, and
/// buffers everything while a partition is between its ends. "Up" is towards the driver.
class world {
 public:
  world(std::uint64_t seed, duration latency) : random{seed}, latency_{latency}, encodes_{seed % 4 == 0} {}

  random_source random;
  std::function<void(connection_id, message)> driver_receives;
  std::function<void(connection_id)> driver_sees_close;

  time_point now() const { return now_; }
  duration delay() { return random.up_to(random.one_in(50) ? latency_ * 10 : latency_); }
  duration longest_delay() const { return latency_ * 10; }

  void after(duration wait, action what) { queue_.emplace(now_ + wait, std::move(what)); }

  /// Schedules an action in a process. It is skipped if the process is dead, and deferred while it is frozen.
  void in(process& who, duration wait, action what) {
    after(wait, [&who, what = std::move(what)]() mutable { run_in(who, std::move(what)); });
  }

  /// Runs the next action. Returns false if none is due by `limit`.
  bool step(time_point limit) {
    if (queue_.empty() || queue_.begin()->first > limit) return false;
    auto next = queue_.extract(queue_.begin());
    now_ = next.key();
    next.mapped()();
    return true;
  }

  void connect(client_process& who, const driver_location& target) {
    connections_.push_back({&who, target.driver});
    who.connection = connections_.size();
    who.epoch = target.epoch;
    if (!target.driver->alive) close_down(who.connection);
  }
  void hang_up(client_process& who) {
    if (who.connection != 0) close_up(std::exchange(who.connection, 0));
  }

  /// Does for a machine that outlives its driver what `control_client` does.
  template <class Machine>
  void follow_drivers(client_process& who, Machine& machine) {
    const bool has_successor = who.locator->epoch > who.epoch && !machine.end_cause();
    if (has_successor || machine.is_detached()) hang_up(who);
    if (!has_successor) return;
    connect(who, *who.locator);
    machine.attach(now_, {});
  }

  client_process& process_on(connection_id connection) { return *connections_[connection - 1].peer; }
  process& driver_on(connection_id connection) { return *connections_[connection - 1].driver; }

  void send_up(connection_id connection, message what) {
    if (connection == 0) return;
    transmit(connection, &connection_state::up,
             [this, connection, what = round_trip(std::move(what))] { driver_receives(connection, what); });
  }
  void close_up(connection_id connection) {
    transmit(connection, &connection_state::up, [this, connection] { driver_sees_close(connection); });
  }
  void send_down(connection_id connection, message what) {
    deliver(connection, [what = round_trip(std::move(what))](client_process& who) { who.receive(what); });
  }
  void close_down(connection_id connection) { deliver(connection, &client_process::disconnected); }
  void close_all_down(const process& driver) {
    for (connection_id connection = 1; connection <= connections_.size(); ++connection) {
      if (&driver_on(connection) == &driver) close_down(connection);
    }
  }

  static void run_in(process& who, action what) {
    if (who.alive && who.frozen) return who.backlog.push_back(std::move(what));
    if (who.alive) what();
  }

  static void thaw(process& who) {
    who.frozen = false;
    for (action& what : std::exchange(who.backlog, {})) run_in(who, std::move(what));
  }

  bool is_partitioned(const std::string& host) const { return sides_.contains(host); }
  bool can_reach(const std::string& one, const std::string& other) const { return side_of(one) == side_of(other); }
  void partition(const std::string& host) { sides_.try_emplace(host, ++last_side_); }
  void partition_with(const std::string& host, const std::string& partitioned) {
    sides_[host] = sides_.at(partitioned);
  }
  void heal(const std::string& host) {
    sides_.erase(host);
    for (const auto& [connection, arrival] : std::exchange(buffered_, {})) arrive(connection, arrival);
  }

 private:
  struct connection_state {
    client_process* peer;
    process* driver;
    time_point up, down;  ///< The arrival time of the last message in each direction.
  };

  int side_of(const std::string& host) const { return is_partitioned(host) ? sides_.at(host) : 0; }

  void deliver(connection_id connection, std::function<void(client_process&)> input) {
    transmit(connection, &connection_state::down,
             [&who = process_on(connection), connection, input = std::move(input)] {
               run_in(who, [&who, connection, input] {
                 if (who.connection == connection) input(who);
               });
             });
  }

  void arrive(connection_id connection, const action& arrival) {
    if (can_reach(process_on(connection).host, driver_on(connection).host)) return arrival();
    buffered_.emplace_back(connection, arrival);
  }

  message round_trip(message what) const { return encodes_ ? decode(encode(what)) : std::move(what); }

  void transmit(connection_id connection, time_point connection_state::* direction, action arrival) {
    time_point& last = connections_[connection - 1].*direction;
    last = std::max(last, now_ + delay());
    after(last - now_, [this, connection, arrival = std::move(arrival)] { arrive(connection, arrival); });
  }

  duration latency_;
  bool encodes_;
  time_point now_{1h};
  std::multimap<time_point, action> queue_;
  std::deque<connection_state> connections_;
  std::map<std::string, int> sides_;  ///< Of the hosts that are partitioned from the rest.
  int last_side_ = 0;
  std::vector<std::pair<connection_id, action>> buffered_;
};

}  // namespace sim
