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
  connection_id connection = 0;
  bool alive = true;
  bool frozen = false;
  std::vector<action> backlog;  ///< Actions that came due while it was frozen.

  virtual ~process() = default;
  virtual void receive(const message& what) = 0;
  virtual void disconnected() = 0;
};

/// A simulated clock, and a network that behaves like TCP: a connection delivers in order, with random delays, and
/// buffers everything while its host is partitioned. "Up" is towards the driver.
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

  void connect(process& who) {
    connections_.push_back({.peer = &who});
    who.connection = connections_.size();
  }
  process& process_on(connection_id connection) { return *connections_[connection - 1].peer; }

  void send_up(connection_id connection, message what) {
    transmit(connection, &connection_state::up,
             [this, connection, what = round_trip(std::move(what))] { driver_receives(connection, what); });
  }
  void close_up(connection_id connection) {
    transmit(connection, &connection_state::up, [this, connection] { driver_sees_close(connection); });
  }
  void send_down(connection_id connection, message what) {
    transmit(connection, &connection_state::down, [&who = process_on(connection), what = round_trip(std::move(what))] {
      run_in(who, [&who, what] { who.receive(what); });
    });
  }
  void close_down(connection_id connection) {
    transmit(connection, &connection_state::down,
             [&who = process_on(connection)] { run_in(who, [&who] { who.disconnected(); }); });
  }
  void close_all_down() {
    for (connection_id connection = 1; connection <= connections_.size(); ++connection) close_down(connection);
  }

  static void thaw(process& who) {
    who.frozen = false;
    for (action& what : std::exchange(who.backlog, {})) run_in(who, std::move(what));
  }

  bool is_partitioned(const std::string& host) const { return buffered_.contains(host); }
  void partition(const std::string& host) { buffered_[host]; }
  void heal(const std::string& host) {
    if (auto held = buffered_.extract(host)) {
      for (const action& what : held.mapped()) what();
    }
  }

 private:
  struct connection_state {
    process* peer;
    time_point up, down;  ///< The arrival time of the last message in each direction.
  };

  static void run_in(process& who, action what) {
    if (who.alive && who.frozen) return who.backlog.push_back(std::move(what));
    if (who.alive) what();
  }

  message round_trip(message what) const { return encodes_ ? decode(encode(what)) : std::move(what); }

  void transmit(connection_id connection, time_point connection_state::* direction, action arrival) {
    time_point& last = connections_[connection - 1].*direction;
    last = std::max(last, now_ + delay());
    after(last - now_, [this, connection, arrival = std::move(arrival)] {
      const auto held = buffered_.find(process_on(connection).host);
      held == buffered_.end() ? arrival() : held->second.push_back(arrival);
    });
  }

  duration latency_;
  bool encodes_;
  time_point now_{1h};
  std::multimap<time_point, action> queue_;
  std::deque<connection_state> connections_;
  std::map<std::string, std::vector<action>> buffered_;
};

}  // namespace sim
