#pragma once

#include <algorithm>
#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/worker/worker_machine.hpp>

#include "sim/invariant_checker.hpp"

namespace sim {

class worker_process;

/// Simulates the process groups. A collective completes when every member has called it, unless two are partitioned.
struct data_plane {
  struct group {
    std::vector<worker_process*> members;
    int arrived = 0;
    bool change = false;
  };
  std::map<std::uint64_t, group> groups;
  std::vector<std::pair<worker_process*, worker_process*>> partitioned_pairs;
  std::map<std::string, std::uint64_t> checkpoints;  ///< By role.
};

/// What all simulated processes share.
struct shared_context {
  const scenario& plan;
  world& env;
  invariant_checker& checker;
  data_plane plane;
};

/// The real `worker_machine`, under a model of `worker::elastic` and of a program that commits at each step.
class worker_process final : public observed_worker {
 public:
  std::function<void(message)> report_to_agent;
  bool stuck = false;  ///< Its program hangs forever, while its heartbeats continue.

  explicit worker_process(shared_context& context) : context_{context}, world_{context.env}, plan_{context.plan} {}

  void start() {
    if (plan_.runs == program::plain && is_auxiliary()) return;
    if (plan_.runs == program::plain) return world_.in(*this, 1s + world_.random.up_to(2s), [this] { exit({}); });
    world_.in(*this, world_.random.up_to(40ms), [this] {
      world_.connect(*this);
      machine_.emplace(world_.now(), worker_hello{id, "", "", pid}, 3s);
      process_outputs();
    });
  }

  void receive(const message& what) override {
    machine_->receive(world_.now(), what);
    if (std::holds_alternative<session_config>(what))
      world_.in(*this, world_.random.up_to(20ms), [this] { request_assignment({}); });
    if (plan_.broken == rule::ready_only_outside_a_group && std::holds_alternative<roster_change_notice>(what)) {
      world_.send_up(connection, ready{version_.number});
    }
    process_outputs();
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
      process_outputs();
    });
  }

  /// As with real processes, a death shows in three ways, in any order: the agent, the connection and the peers.
  void exit(gw::exit_status status) {
    if (!std::exchange(alive, false)) return;
    succeeded = status.success();
    if (machine_ && !machine_->end_cause()) report_to_agent(worker_died{id});
    world_.after(world_.random.up_to(world_.random.one_in(5) ? 150ms : 2ms), [this, status] {
      if (connection != 0) world_.close_up(connection);
      if (in_group && world_.random.one_in(2)) let_peer_detect();
      report_to_agent(worker_exited{id, status});
    });
  }

  /// A random other member of its group detects that this worker is gone.
  void let_peer_detect() {
    worker_process* peer = world_.random.pick(group().members);
    if (peer != nullptr && peer != this && peer->assignment_.generation == assignment_.generation) {
      peer->detect_loss(*this);
    }
  }

 private:
  struct state_version {
    bool held = false;
    std::uint64_t epoch = 0, number = 0;
    auto operator<=>(const state_version&) const = default;
  };

  bool is_auxiliary() const { return role == "ps" && plan_.options.roles.back().auxiliary; }
  data_plane::group& group() { return context_.plane.groups[assignment_.generation]; }

  /// Schedules a step of the program. It runs only if the worker is still in the same generation.
  void then(duration wait, action what) {
    world_.in(*this, wait, [this, generation = assignment_.generation, what = std::move(what)] {
      if (!in_group || assignment_.generation != generation || stuck || machine_->end_cause()) return;
      what();
      process_outputs();
    });
  }

  void process_outputs() {
    if (!alive) return;
    if (!stuck && !machine_->end_cause()) follow_driver();
    for (message& each : machine_->take_messages()) world_.send_up(connection, std::move(each));
    if (machine_->end_cause()) {
      if (!std::exchange(is_ending_, true) && !stuck) world_.in(*this, 2s, [this] { exit({.code = status_}); });
    } else if (machine_->next_tick() < next_tick_) {
      next_tick_ = machine_->next_tick();
      world_.in(*this, std::max(next_tick_ - world_.now(), duration{}), [this] {
        if (world_.now() >= next_tick_) next_tick_ = time_point::max();
        machine_->tick(world_.now());
        process_outputs();
      });
    }
  }

  void follow_driver() {
    if (machine_->released()) return machine_->send_goodbye(std::nullopt);
    if (!in_group && machine_->assignment()) enter(*machine_->assignment());
    if (in_group && machine_->interruption()) request_assignment({.failure = machine_->interruption()});
  }

  void request_assignment(ready request) {
    in_group = false;
    request.commits = plan_.broken == rule::ready_reports_commits ? 0 : version_.number;
    if (plan_.broken == rule::loss_names_its_reporter) request.reporter_rank.reset();
    request.keeps_checkpoints = plan_.checkpoints;
    machine_->request_assignment(std::move(request));
    process_outputs();
  }

  void fail(gw::errc code, const char* why) {
    status_ = 1;
    machine_->send_goodbye(wire_error{code, why});
  }

  void enter(const rank_assignment& given) {
    assignment_ = given;
    in_group = true;
    is_done_ = false;
    group().members.resize(given.size);
    group().members[given.rank] = this;
    if (arrive()) sync();
  }

  /// Enters a collective. Returns true for the last member to enter, if the collective can complete.
  bool arrive() {
    data_plane::group& ours = group();
    if (++ours.arrived < assignment_.size) return false;
    ours.arrived = 0;
    const auto is_member = [&](const worker_process* each) {
      return each->assignment_.generation == assignment_.generation;
    };
    for (const auto& [one, other] : context_.plane.partitioned_pairs) {
      if (is_member(one) && is_member(other)) return one->time_out_with(*other);
    }
    for (worker_process* other : ours.members) {
      const bool is_apart = other->host != host && (world_.is_partitioned(host) || world_.is_partitioned(other->host));
      if (is_apart) return time_out_with(*other);
    }
    return true;
  }

  bool time_out_with(worker_process& other) {
    const duration timeout = plan_.options.heartbeat_timeout;
    then(timeout / 2 + world_.random.up_to(timeout), [this, &other] { detect_loss(other); });
    other.then(timeout / 2 + world_.random.up_to(timeout), [this, &other] { other.detect_loss(*this); });
    return false;
  }

  /// Detects a lost peer and revokes the group. The revocation propagates to the other members.
  void detect_loss(const worker_process& lost) {
    if (!in_group || !alive || frozen || lost.assignment_.generation != assignment_.generation) return;
    context_.checker.reported_link_failure(*this, lost);
    const ready request{.failure = wire_error{gw::errc::peer_lost, "a member was lost", lost.assignment_.rank},
                        .reporter_rank = assignment_.rank};
    for (worker_process* member : group().members) {
      if (member == nullptr || member->assignment_.generation != assignment_.generation) continue;
      member->then(member == this ? 0s : world_.delay(), [member, request] {
        if (!member->is_done_) member->request_assignment(request);
      });
    }
  }

  void sync() {
    const auto& members = group().members;
    state_version newest = std::ranges::max(members, {}, &worker_process::version_)->version_;
    const std::uint64_t checkpoint = context_.plane.checkpoints[role];
    if (!newest.held || assignment_.may_be_behind) newest.number = std::max(newest.number, checkpoint);
    const bool is_lost = !newest.held && newest.number == 0 && assignment_.must_resume;
    const auto is_present = [&](const worker_process* each) { return each->is_in_job() && each->in_group; };
    if (std::ranges::all_of(members, is_present)) context_.checker.synced(role, newest.number);
    for (worker_process* member : members) {
      member->then(world_.delay(), [member, is_lost, number = newest.number] {
        if (is_lost) return member->fail(gw::errc::job_failed, "the state is lost");
        member->version_ = {true, member->assignment_.generation, number};
        member->confirmed_commit = number;
        member->machine_->join(number);
        member->work();
      });
    }
  }

  void work() {
    if (plan_.runs == program::always_fails && version_.number >= plan_.seed % 3 &&
        (plan_.seed % 2 == 0 || rank == 0)) {
      return fail(gw::errc::system, own_error);
    }
    const std::uint64_t last = plan_.steps - (plan_.broken == rule::done_only_when_done ? 1 : 0);
    if (is_auxiliary() || version_.number < last) {
      return then(world_.random.up_to(plan_.step_time), [this] { commit(); });
    }
    machine_->publish(fmt::format("{} {};", role, version_.number));
    machine_->finish();
    is_done_ = true;
  }

  void commit() {
    group().change |= machine_->on_commit(++version_.number);
    if (!arrive()) return;
    const bool change = group().change;
    if (plan_.checkpoints && (change || version_.number % 5 == 1)) {
      context_.plane.checkpoints[role] = std::max(context_.plane.checkpoints[role], version_.number);
      context_.checker.checkpointed(*this, version_.number);
    }
    for (worker_process* member : group().members) {
      if (member->assignment_.generation != assignment_.generation) continue;
      member->then(world_.delay(), [member, change] {
        member->context_.checker.committed(*member, member->version_.number);
        change ? member->request_assignment({}) : member->work();
      });
    }
  }

  shared_context& context_;
  world& world_;
  const scenario& plan_;
  std::optional<worker_machine> machine_;
  time_point next_tick_ = time_point::max();
  rank_assignment assignment_;
  state_version version_;
  bool is_done_ = false;
  bool is_ending_ = false;
  int status_ = 0;
};

}  // namespace sim
