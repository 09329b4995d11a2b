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
#include <gangway/elastic/detail/protocol/codec.hpp>

namespace sim {

namespace gw = gangway;
using namespace gangway::detail::control;
using namespace std::chrono_literals;
using gw::duration;
using moment = gw::clock::time_point;
using action = std::function<void()>;

/// Standard distributions differ between libraries, and a seed must mean the same everywhere.
class dice {
 public:
  explicit dice(std::uint64_t seed) : bits_{seed} {}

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
  connection_id link = 0;
  bool alive = true;
  bool frozen = false;
  std::vector<action> backlog;  ///< What has come due while it is frozen.

  virtual ~process() = default;
  virtual void receive(const message& what) = 0;
  virtual void disconnected() = 0;
};

/// Time, and a network that behaves as TCP does: a link delivers in order, late at times, and holds everything back
/// while its host is cut off.
class world {
 public:
  world(std::uint64_t seed, duration latency) : random{seed}, latency_{latency}, encodes_{seed % 4 == 0} {}

  dice random;
  std::function<void(connection_id, message)> driver_receives;
  std::function<void(connection_id)> driver_sees_close;

  moment now() const { return now_; }
  duration delay() { return random.up_to(random.one_in(50) ? latency_ * 10 : latency_); }
  duration longest_delay() const { return latency_ * 10; }

  void after(duration wait, action what) { agenda_.emplace(now_ + wait, std::move(what)); }

  /// Happens only if the process still lives, and not while it is frozen.
  void in(process& who, duration wait, action what) {
    after(wait, [&who, what = std::move(what)]() mutable { run_in(who, std::move(what)); });
  }

  /// False once nothing is left to happen by `limit`.
  bool step(moment limit) {
    if (agenda_.empty() || agenda_.begin()->first > limit) return false;
    auto next = agenda_.extract(agenda_.begin());
    now_ = next.key();
    next.mapped()();
    return true;
  }

  void connect(process& who) {
    wires_.push_back({.far_end = &who});
    who.link = wires_.size();
  }
  process& far_end(connection_id link) { return *wires_[link - 1].far_end; }

  void send_up(connection_id link, message what) {
    carry(link, &wire::up, [this, link, what = travelled(std::move(what))] { driver_receives(link, what); });
  }
  void close_up(connection_id link) {
    carry(link, &wire::up, [this, link] { driver_sees_close(link); });
  }
  void send_down(connection_id link, message what) {
    carry(link, &wire::down, [&who = far_end(link), what = travelled(std::move(what))] {
      run_in(who, [&who, what] { who.receive(what); });
    });
  }
  void close_down(connection_id link) {
    carry(link, &wire::down, [&who = far_end(link)] { run_in(who, [&who] { who.disconnected(); }); });
  }
  void close_all_down() {
    for (connection_id link = 1; link <= wires_.size(); ++link) close_down(link);
  }

  static void thaw(process& who) {
    who.frozen = false;
    for (action& what : std::exchange(who.backlog, {})) run_in(who, std::move(what));
  }

  bool is_cut_off(const std::string& host) const { return held_back_.contains(host); }
  void cut_off(const std::string& host) { held_back_[host]; }
  void heal(const std::string& host) {
    if (auto held = held_back_.extract(host)) {
      for (const action& what : held.mapped()) what();
    }
  }

 private:
  struct wire {
    process* far_end;
    moment up, down;  ///< When the last thing sent in each direction arrives.
  };

  static void run_in(process& who, action what) {
    if (who.alive && who.frozen) return who.backlog.push_back(std::move(what));
    if (who.alive) what();
  }

  message travelled(message what) const { return encodes_ ? decode(encode(std::move(what))) : std::move(what); }

  void carry(connection_id link, moment wire::* direction, action arrival) {
    moment& last = wires_[link - 1].*direction;
    last = std::max(last, now_ + delay());
    after(last - now_, [this, link, arrival = std::move(arrival)] {
      const auto held = held_back_.find(far_end(link).host);
      held == held_back_.end() ? arrival() : held->second.push_back(arrival);
    });
  }

  duration latency_;
  bool encodes_;
  moment now_{1h};
  std::multimap<moment, action> agenda_;
  std::deque<wire> wires_;
  std::map<std::string, std::vector<action>> held_back_;
};

}  // namespace sim
