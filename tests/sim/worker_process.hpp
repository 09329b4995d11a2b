#pragma once

#include <algorithm>
#include <csignal>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/worker/worker_machine.hpp>

#include "sim/simulated_mesh.hpp"
#include "sim/simulated_state.hpp"

namespace sim {

class worker_process;

/// Simulates the process groups. A collective completes when every member has called it, unless two are partitioned.
struct data_plane {
  struct group {
    std::vector<worker_process*> members;
    int arrived = 0;
    simulated_mesh mesh;
  };
  std::map<std::uint64_t, group> groups;
  std::vector<std::pair<worker_process*, worker_process*>> partitioned_pairs;
  std::map<std::string, simulated_folder> folders;        ///< By role.
  std::map<std::uint64_t, simulated_mesh::store> stores;  ///< By epoch.
};

/// What all simulated processes share.
struct shared_context {
  const scenario& plan;
  world& env;
  invariant_checker& checker;
  data_plane plane;
  /// Called between the steps of a commit or sync, where a fault at a random time seldom falls.
  std::function<void(worker_process&, bool is_forming)> at_risk = [](worker_process&, bool) {};
};

/// The real `worker_machine` and a `simulated_state`, under a model of `worker::elastic` and of a program that commits
/// at each step.
class worker_process final : public mesh_peer, private state_owner {
 public:
  std::function<void(message)> report_to_agent;
  bool stuck = false;  ///< Its program hangs forever, while its heartbeats continue.

  explicit worker_process(shared_context& context) : context_{context}, world_{context.env}, plan_{context.plan} {}

  void start() {
    if (plan_.runs == program::plain && is_auxiliary()) return;
    if (plan_.runs == program::plain) return world_.in(*this, 1s + world_.random.up_to(2s), [this] { exit({}); });
    world_.in(*this, world_.random.up_to(40ms), [this] {
      world_.connect(*this, *locator);
      machine_.emplace(world_.now(), worker_hello{id, "", "", pid}, 3s, plan_.outlives_driver());
      process_outputs();
    });
  }

  void receive(const message& what) override {
    const bool is_first_config = std::holds_alternative<session_config>(what) && !machine_->config();
    machine_->receive(world_.now(), what);
    if (is_first_config) world_.in(*this, world_.random.up_to(20ms), [this] { request_assignment({}); });
    if (plan_.broken == rule::ready_only_outside_a_group && std::holds_alternative<roster_change_notice>(what)) {
      world_.send_up(connection, ready{commits()});
    }
    process_outputs();
  }

  void disconnected() override {
    machine_->disconnected({gw::errc::peer_lost, "the driver closed the connection"});
    world_.hang_up(*this);
    process_outputs();
  }

  void on_abandoned() {
    world_.in(*this, 0s, [this] {
      if (!machine_->is_admitted()) machine_->abandon();
      process_outputs();
    });
  }

  /// Whether it holds the mutex of its death watch, which tells its agent to wait.
  bool is_in_session() const { return alive && machine_ && (!is_disconnected() || is_saving()); }

  bool is_at_work() const { return in_group && !is_done_; }

  /// Kills it as a fault would, with no time to save.
  void crash() {
    is_victim = true;
    exit({.signal = SIGKILL});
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
    // Until it has had a rank, its agent may take it for part of a gang, which must not outlive its driver for long.
    const bool is_orphaned = machine_ && machine_->end_cause() && machine_->end_cause()->code == gw::errc::peer_lost &&
                             (!gang_env || generation != 0);
    context_.checker.exited(*this, state_.is_saved(), status.signal == SIGKILL || is_orphaned);
    if (machine_ && !machine_->end_cause()) report_to_agent(worker_died{id});
    // A program's own error must stay the root cause, however late its exit status comes.
    const duration slow_exit = status.code != 0 ? 600ms : 150ms;
    world_.after(world_.random.up_to(world_.random.one_in(5) ? slow_exit : 2ms), [this, status] {
      world_.hang_up(*this);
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
  std::uint64_t commits() const { return state_.held().agreed.number; }
  bool is_disconnected() const { return machine_->end_cause() && connection == 0; }
  void exit_by_itself() { exit({.code = machine_->was_dismissed() ? 0 : 1}); }
  bool is_saving() const { return writes_ > 0; }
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
    if (machine_->is_detached()) world_.hang_up(*this);
    if (!stuck && !machine_->end_cause()) follow_driver();
    if (machine_->must_save() && plan_.broken != rule::ending_workers_save) save_in_background();
    for (message& each : machine_->take_messages()) world_.send_up(connection, std::move(each));
    if (machine_->end_cause()) {
      if (!std::exchange(is_ending_, true) && !stuck) world_.in(*this, 2s, [this] { exit_by_itself(); });
      if (is_disconnected() && !stuck && !is_saving()) exit_by_itself();
    } else if (const auto due =
                   std::min(machine_->next_tick(), plan_.has_arbiter ? world_.now() + 50ms : time_point::max());
               due < next_tick_) {
      next_tick_ = due;
      world_.in(*this, std::max(next_tick_ - world_.now(), duration{}), [this] {
        if (world_.now() >= next_tick_) next_tick_ = time_point::max();
        machine_->tick(world_.now());
        world_.follow_drivers(*this, *machine_);
        process_outputs();
      });
    }
  }

  void save_in_background() {
    if (!plan_.checkpoints || !state_.has_news_to_save()) return;
    ++writes_;
    world_.in(*this, world_.random.up_to(150ms), [this, finish = state_.begin_saving()] {
      finish();
      if (--writes_ == 0 && is_disconnected() && !stuck) exit_by_itself();
    });
  }

  void follow_driver() {
    if (machine_->released()) return machine_->send_goodbye(std::nullopt);
    if (!in_group && machine_->assignment()) enter(*machine_->assignment());
    if (plan_.broken == rule::a_group_stops_without_a_driver && machine_->is_detached()) return;
    if (in_group && machine_->interruption()) request_assignment({.failure = machine_->interruption()});
  }

  void request_assignment(ready request) {
    in_group = false;
    request.commits = plan_.broken == rule::ready_reports_commits ? 0 : commits();
    if (plan_.broken == rule::loss_names_its_reporter) request.reporter_rank.reset();
    request.keeps_checkpoints = plan_.checkpoints;
    request.holds_shards = state_.holds_shards() && plan_.broken != rule::leavers_hand_over;
    machine_->request_assignment(std::move(request));
    process_outputs();
  }

  void fail(const gw::error& cause) override { machine_->send_goodbye(wire_error::of(cause)); }

  void enter(const rank_assignment& given) {
    assignment_ = given;
    assigned_in_ = machine_->config()->epoch;
    in_group = true;
    is_done_ = false;
    is_forming_ = true;
    group().members.resize(given.size);
    group().members[given.rank] = this;
    group().mesh.enter(*this, given);
    on_value_ = nullptr;
    sent_value_.reset();
    state_.sync(given, context_.plane.folders[role]);
  }

  void gather(const contribution& own, std::function<void(const gathered&)> next) override {
    contribution_ = own;
    on_gathered_ = std::move(next);
    context_.at_risk(*this, is_forming_);
    if (!alive || stuck || !arrive()) return;
    group().mesh.connect(group().members, context_.plane.stores[assigned_in_]);
    const auto all = std::make_shared<gathered>();
    for (const worker_process* member : group().members) all->add(member->contribution_);
    for (worker_process* member : group().members) {
      // Shards take long to arrive, which widens the gap between the first member to finish a round and the last.
      const duration lag = plan_.has_shards && world_.random.one_in(8) ? world_.random.up_to(40ms) : 0s;
      member->then(world_.delay() + lag, [member, all] { std::exchange(member->on_gathered_, nullptr)(*all); });
    }
  }

  void send_value(int to, std::uint64_t value) override {
    worker_process* receiver = group().members[to];
    if (receiver->assignment_.generation != assignment_.generation) return;
    receiver->then(world_.delay(), [receiver, value] {
      receiver->sent_value_ = value;
      if (receiver->on_value_) std::exchange(receiver->on_value_, nullptr)(value);
    });
  }

  void receive_value(std::function<void(std::uint64_t)> next) override {
    if (sent_value_) return next(*sent_value_);
    on_value_ = std::move(next);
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
      if (!is_member(other)) return false;
      if (!world_.can_reach(host, other->host)) return time_out_with(*other);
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

  void on_synced() override {
    const auto is_present = [&](const worker_process* each) {
      return each->is_in_job() && each->in_group && each->generation == assignment_.generation;
    };
    if (assignment_.rank == 0 && std::ranges::all_of(group().members, is_present)) {
      context_.checker.synced(role, commits());
    }
    confirmed_commit = commits();
    has_committed_here_ = is_forming_ = false;
    machine_->join({commits(), state_.held().run});
    if (state_.is_hand_over()) return request_assignment({});
    context_.checker.works_at(role, assignment_.size);
    work();
  }

  void work() {
    const bool is_at_bad_step = plan_.is_hopeless() && state_.value >= plan_.seed % 3;
    const bool is_culprit = plan_.seed % 2 == 0 || rank == 0;
    if (is_at_bad_step && is_culprit && plan_.runs == program::always_fails) return fail({gw::errc::system, own_error});
    const bool is_stalled = is_at_bad_step && plan_.runs == program::always_killed;
    if (is_stalled && has_committed_here_ && rank == 0) return then(10ms, [this] { crash(); });
    const std::uint64_t last = plan_.steps - (plan_.broken == rule::done_only_when_done ? 1 : 0);
    if (is_auxiliary() || state_.value < last) {
      return then(world_.random.up_to(plan_.step_time), [this, is_stalled] { commit(is_stalled ? 0 : 1); });
    }
    machine_->publish(fmt::format("{} {};", role, state_.value));
    machine_->finish();
    is_done_ = true;
  }

  void commit(std::uint64_t progress) {
    state_.value = std::min(state_.value + progress, divergence - 1);
    const bool can_diverge = plan_.diverges && assignment_.rank > 0 && assignment_.rank == assignment_.size - 1;
    if (can_diverge && (plan_.takes_rank_0 || state_.value == plan_.steps / 2)) state_.value += divergence;
    const bool is_due = commits() % 5 == 0;
    state_.commit({.roster_change = machine_->change_pending(),
                   .checkpoint = is_due ? gw::detail::checkpoint_kind::background : gw::detail::checkpoint_kind::none,
                   .must_match = !plan_.takes_rank_0});
  }

  void on_agreed(bool changed) override { machine_->on_commit(commits(), changed); }

  void on_committed(const gw::detail::commit_request& agreed) override {
    context_.checker.committed(*this, commits());
    has_committed_here_ = true;
    if (plan_.checkpoints && agreed.checkpoint != gw::detail::checkpoint_kind::none &&
        (assignment_.rank == 0 || plan_.has_shards)) {
      state_.begin_saving()();
      if (state_.is_checkpoint_complete()) context_.checker.checkpointed(*this, commits());
    }
    agreed.roster_change ? request_assignment({}) : work();
  }

  shared_context& context_;
  world& world_;
  const scenario& plan_;
  std::optional<worker_machine> machine_;
  time_point next_tick_ = time_point::max();
  rank_assignment assignment_;
  std::uint64_t assigned_in_ = 0;  ///< The epoch.
  simulated_state state_{*this, *this, context_.checker, plan_};
  contribution contribution_;
  std::function<void(const gathered&)> on_gathered_;
  std::function<void(std::uint64_t)> on_value_;
  std::optional<std::uint64_t> sent_value_;
  int writes_ = 0;
  bool has_committed_here_ = false;  ///< In this generation.
  bool is_forming_ = false;
  bool is_done_ = false;
  bool is_ending_ = false;
};

}  // namespace sim
