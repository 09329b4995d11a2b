#pragma once

#include <algorithm>
#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/worker/worker_machine.hpp>

#include "sim/referee.hpp"

namespace sim {

class worker_process;

/// Stands in for the process group: a call completes once every member has made it, unless two cannot reach each other.
struct data_plane {
  struct group {
    std::vector<worker_process*> members;
    int arrived = 0;
    bool change = false;
  };
  std::map<std::uint64_t, group> groups;
  std::vector<std::pair<worker_process*, worker_process*>> severed;
  std::map<std::string, std::uint64_t> checkpoints;  ///< By role.
};

struct surroundings {
  const scenario& plan;
  world& stage;
  referee& judge;
  data_plane plane;
};

/// The real `worker_machine`, under a model of `worker::elastic` and of a program that commits at each step.
class worker_process final : public observed_worker {
 public:
  std::function<void(message)> tell_agent;
  bool stuck = false;  ///< Its program will never do anything again, though its heartbeats go on.

  explicit worker_process(surroundings& around) : around_{around}, world_{around.stage}, plan_{around.plan} {}

  void start() {
    if (plan_.runs == program::plain && is_auxiliary()) return;
    if (plan_.runs == program::plain) return world_.in(*this, 1s + world_.random.up_to(2s), [this] { exit({}); });
    world_.in(*this, world_.random.up_to(40ms), [this] {
      world_.connect(*this);
      machine_.emplace(world_.now(), worker_hello{id, "", "", pid}, 3s);
      react();
    });
  }

  void receive(const message& what) override {
    machine_->receive(world_.now(), what);
    if (std::holds_alternative<session_config>(what)) world_.in(*this, world_.random.up_to(20ms), [this] { ask({}); });
    if (plan_.broken == rule::ready_only_outside_a_group && std::holds_alternative<change_notice>(what)) {
      world_.send_up(link, ready{held_.number});
    }
    react();
  }

  void disconnected() override {
    machine_->disconnected({gw::errc::peer_lost, "the driver closed the connection"});
    if (!stuck) exit({.code = status_});
  }

  void signal(int number) {
    if (number == SIGKILL) return exit({.signal = number});
    world_.in(*this, 0s, [this, number] {
      if (!machine_) return exit({.signal = number});
      machine_->leave(false);
      react();
    });
  }

  /// As with real processes, word of a death comes by three ways, in any order.
  void exit(gw::exit_status status) {
    if (!std::exchange(alive, false)) return;
    succeeded = status.success();
    if (machine_ && !machine_->ending()) tell_agent(worker_died{id});
    world_.after(world_.random.up_to(world_.random.one_in(5) ? 150ms : 2ms), [this, status] {
      if (link != 0) world_.close_up(link);
      if (in_group && world_.random.one_in(2)) be_missed();
      tell_agent(worker_exited{id, status});
    });
  }

  /// Some other member of its group finds it gone.
  void be_missed() {
    worker_process* reporter_rank = world_.random.pick(group().members);
    if (reporter_rank != nullptr && reporter_rank != this && reporter_rank->place_.generation == place_.generation)
      reporter_rank->lose(*this);
  }

 private:
  struct holding {
    bool held = false;
    std::uint64_t epoch = 0, number = 0;
    auto operator<=>(const holding&) const = default;
  };

  bool is_auxiliary() const { return role == "ps" && plan_.options.roles.back().auxiliary; }
  data_plane::group& group() { return around_.plane.groups[place_.generation]; }

  /// A step of the program, which happens only if it is still in the same group.
  void then(duration wait, action what) {
    world_.in(*this, wait, [this, generation = place_.generation, what = std::move(what)] {
      if (!in_group || place_.generation != generation || stuck || machine_->ending()) return;
      what();
      react();
    });
  }

  void react() {
    if (!alive) return;
    if (!stuck && !machine_->ending()) follow_driver();
    for (message& each : machine_->take_messages()) world_.send_up(link, std::move(each));
    if (machine_->ending()) {
      if (!std::exchange(is_ending_, true) && !stuck) world_.in(*this, 2s, [this] { exit({.code = status_}); });
    } else if (machine_->next_tick() < next_tick_) {
      next_tick_ = machine_->next_tick();
      world_.in(*this, std::max(next_tick_ - world_.now(), duration{}), [this] {
        if (world_.now() >= next_tick_) next_tick_ = moment::max();
        machine_->tick(world_.now());
        react();
      });
    }
  }

  void follow_driver() {
    if (machine_->released()) return machine_->say_goodbye(std::nullopt);
    if (!in_group && machine_->roster()) enter(*machine_->roster());
    if (in_group && machine_->interruption()) ask({.failure = machine_->interruption()});
  }

  void ask(ready request) {
    in_group = false;
    request.commits = plan_.broken == rule::ready_tells_the_commits ? 0 : held_.number;
    if (plan_.broken == rule::witnesses_are_named) request.reporter_rank.reset();
    request.keeps_checkpoints = plan_.checkpoints;
    machine_->ask(std::move(request));
    react();
  }

  void fail(gw::errc code, const char* why) {
    status_ = 1;
    machine_->say_goodbye(fault{code, why});
  }

  void enter(const rank_assignment& given) {
    place_ = given;
    in_group = true;
    is_done_ = false;
    group().members.resize(given.size);
    group().members[given.rank] = this;
    if (arrive()) sync();
  }

  /// True for the last member to make a call that can complete.
  bool arrive() {
    data_plane::group& ours = group();
    if (++ours.arrived < place_.size) return false;
    ours.arrived = 0;
    const auto is_member = [&](const worker_process* each) { return each->place_.generation == place_.generation; };
    for (const auto& [one, other] : around_.plane.severed) {
      if (is_member(one) && is_member(other)) return one->miss_each_other(*other);
    }
    for (worker_process* other : ours.members) {
      const bool is_apart = other->host != host && (world_.is_cut_off(host) || world_.is_cut_off(other->host));
      if (is_apart) return miss_each_other(*other);
    }
    return true;
  }

  bool miss_each_other(worker_process& other) {
    const duration timeout = plan_.options.heartbeat_timeout;
    then(timeout / 2 + world_.random.up_to(timeout), [this, &other] { lose(other); });
    other.then(timeout / 2 + world_.random.up_to(timeout), [this, &other] { other.lose(*this); });
    return false;
  }

  /// Revokes the group, which spreads to the other members.
  void lose(const worker_process& lost) {
    if (!in_group || !alive || frozen || lost.place_.generation != place_.generation) return;
    around_.judge.reported_cut(*this, lost);
    const ready request{.failure = fault{gw::errc::peer_lost, "a member was lost", lost.place_.rank},
                        .reporter_rank = place_.rank};
    for (worker_process* member : group().members) {
      if (member == nullptr || member->place_.generation != place_.generation) continue;
      member->then(member == this ? 0s : world_.delay(), [member, request] {
        if (!member->is_done_) member->ask(request);
      });
    }
  }

  void sync() {
    const auto& members = group().members;
    holding newest = std::ranges::max(members, {}, &worker_process::held_)->held_;
    const std::uint64_t checkpoint = around_.plane.checkpoints[role];
    if (!newest.held || place_.may_be_behind) newest.number = std::max(newest.number, checkpoint);
    const bool is_lost = !newest.held && newest.number == 0 && place_.must_resume;
    const auto is_with_us = [&](const worker_process* each) { return each->counts() && each->in_group; };
    if (std::ranges::all_of(members, is_with_us)) around_.judge.synced(role, newest.number);
    for (worker_process* member : members) {
      member->then(world_.delay(), [member, is_lost, number = newest.number] {
        if (is_lost) return member->fail(gw::errc::job_failed, "the state is lost");
        member->held_ = {true, member->place_.generation, number};
        member->sure_of = number;
        member->machine_->join(number);
        member->work();
      });
    }
  }

  void work() {
    if (plan_.runs == program::always_fails && held_.number >= plan_.seed % 3 && (plan_.seed % 2 == 0 || rank == 0)) {
      return fail(gw::errc::system, own_error);
    }
    const std::uint64_t last = plan_.steps - (plan_.broken == rule::done_only_when_done ? 1 : 0);
    if (is_auxiliary() || held_.number < last) return then(world_.random.up_to(plan_.step_time), [this] { commit(); });
    machine_->publish(fmt::format("{} {};", role, held_.number));
    machine_->finish();
    is_done_ = true;
  }

  void commit() {
    group().change |= machine_->committing(++held_.number);
    if (!arrive()) return;
    const bool change = group().change;
    if (plan_.checkpoints && (change || held_.number % 5 == 1)) {
      around_.plane.checkpoints[role] = std::max(around_.plane.checkpoints[role], held_.number);
      around_.judge.checkpointed(*this, held_.number);
    }
    for (worker_process* member : group().members) {
      if (member->place_.generation != place_.generation) continue;
      member->then(world_.delay(), [member, change] {
        member->around_.judge.committed(*member, member->held_.number);
        change ? member->ask({}) : member->work();
      });
    }
  }

  surroundings& around_;
  world& world_;
  const scenario& plan_;
  std::optional<worker_machine> machine_;
  moment next_tick_ = moment::max();
  rank_assignment place_;
  holding held_;
  bool is_done_ = false;
  bool is_ending_ = false;
  int status_ = 0;
};

}  // namespace sim
