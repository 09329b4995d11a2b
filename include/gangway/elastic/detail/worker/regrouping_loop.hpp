#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/io/driver_address.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/state/state_runtime.hpp>
#include <gangway/elastic/detail/worker/worker_session.hpp>
#include <gangway/elastic/state_base.hpp>
#include <gangway/group/any_transport.hpp>
#include <gangway/group/detail/api/elastic_access.hpp>
#include <gangway/group/detail/api/group_access.hpp>
#include <gangway/group/detail/endpoint/mesh_member.hpp>
#include <gangway/group/form_group.hpp>
#include <gangway/store/detail/store_access.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway {
class worker;
}  // namespace gangway

namespace gangway::detail {

/// The regrouping loop: get a rank from the driver, form the group, sync the state, run the work, and repeat.
class regrouping_loop {
 public:
  using body = std::function<void(process_group&)>;

  regrouping_loop(any_transport transport, join_options options)
      : transport_{transport}, options_{std::move(options)}, session_{options_}, config_{session_.wait_for_config()} {}

 private:
  friend gangway::worker;

  using ready = control::ready;
  using rank_assignment = control::rank_assignment;

  /// Whether an error leads to a regrouping, instead of failing this worker.
  static bool is_recoverable(errc code) {
    return code == errc::peer_lost || code == errc::revoked || code == errc::timed_out;
  }

  inline void run(state_base* state, const body& work);

  /// Waits for a rank in the next generation, and drops the last one's group.
  inline rank_assignment regroup(ready request);

  /// Returns the request for the next generation, or nothing if the work is finished.
  inline std::optional<ready> run_generation(const rank_assignment& assigned, const body& work);

  /// The work has returned. That does not finish it if it has caught `roster_change` or the group's error.
  inline void rethrow_if_swallowed();

  inline void join_generation(const rank_assignment& assigned);
  inline sync_options sync_options_for(const rank_assignment& assigned);
  inline process_group form_group(std::string name, const rank_assignment& assigned);

  /// Throws if the members' last calls did not match.
  inline void leave_group();

  inline void drop_group();

  /// Saves the last commit. If that is a finished job's result, a failure fails the job once its workers have ended.
  inline void end(bool is_result);

  inline void report_failure(const std::exception_ptr& thrown);
  inline store::tcp& connect_once(std::optional<store::tcp>& handle);

  /// A connection to the store of the present driver.
  inline store::tcp& bootstrap_store();

  bool is_leaving_group() const { return state_ != nullptr && state_->is_leaving_group(); }
  void emit(event what) { session_.machine()->emit({std::move(what.name), std::move(what.fields)}); }

  void trace_stage(std::string name) const {
    if (session_.trace()) session_.trace()->enter(std::move(name));
  }

  any_transport transport_;
  join_options options_;
  std::shared_ptr<commit_saver> saver_;  ///< Outlives the state, so that a last save that failed can be tried again.
  control::worker_session session_;
  control::session_config config_;
  std::optional<store::tcp> bootstrap_store_, user_store_;
  std::uint64_t bootstrap_epoch_ = 0;  ///< Of the driver that `bootstrap_store_` is connected to.
  std::string listen_address_;         ///< Empty unless the driver has chosen one.
  state_runtime* state_ = nullptr;
  std::optional<process_group> group_;
  mesh_member mesh_{transport_};
  roster previous_roster_, last_roster_;  ///< Of the last two generations in which the work was entered.
  clock::time_point joined_at_;
  bool has_run_ = false;
};

inline void regrouping_loop::run(state_base* state, const body& work) {
  if (std::exchange(has_run_, true)) fail(errc::invalid_argument, "worker::elastic() can be called only once");
  const worker_savers::scope saving{session_.savers()};
  try {
    if (state != nullptr) {
      state_ = &private_access::inner(*state);
      saver_ = state_->saver_for_role(config_.role);
    }
    if (config_.epoch == 0) bootstrap_store();  // Spares the first group the wait, where the driver cannot change.
    for (std::optional<ready> request{std::in_place}; request;) request = run_generation(regroup(*request), work);
    leave_group();
  } catch (...) {
    report_failure(std::current_exception());
    try {
      leave_group();
    } catch (const error&) {  // Ignored: the job has a cause already, and the group's destructor would print this one.
    }
    end(false);
    throw;
  }
  end(state_ == nullptr || !state_->is_only_for_resuming);
  trace_stage("");
}

inline control::rank_assignment regrouping_loop::regroup(ready request) {
  request.since_commit = clock::now() - joined_at_;
  if (state_ != nullptr) {
    request.commits = state_->held().agreed.number;
    request.keeps_checkpoints = !state_->options().folder.empty();
    request.holds_shards = state_->holds_shards();
    request.since_commit = clock::now() - std::max(joined_at_, state_->committed_at());
  }
  trace_stage("waiting for a group");
  request.lost_peers = mesh_.lost_peers();
  session_.machine()->request_assignment(std::move(request));
  rank_assignment assigned = session_.wait_for_assignment();
  // Every member has left the old group by now, so none can mistake its closing for a lost peer.
  mesh_.prepare(assigned.mesh, assigned.rank);
  session_.set_group(nullptr);
  if (group_) retire(*group_);
  drop_group();
  return assigned;
}

inline std::optional<control::ready> regrouping_loop::run_generation(const rank_assignment& assigned,
                                                                     const body& work) {
  ready request;
  try {
    join_generation(assigned);
    if (state_ != nullptr && state_->is_hand_over()) throw roster_change{};
    trace_stage(fmt::format("generation {}: rank {} of {}", assigned.generation, assigned.rank, assigned.size));
    previous_roster_ = std::exchange(last_roster_, group_->roster());
    work(*group_);
    rethrow_if_swallowed();
    mark_returned(*group_);
    trace_stage("waiting for the others to finish");
    session_.machine()->finish();
    if (session_.wait_for_release()) return std::nullopt;
    request.failure = {errc::revoked, "another member could not finish"};
  } catch (const roster_change&) {
    if (group_) mark_returned(*group_);
  } catch (const std::exception& thrown) {
    const auto* ours = dynamic_cast<const error*>(&thrown);
    const auto failure = group_ ? group_->failure() : std::nullopt;
    if (failure && is_recoverable(failure->code())) {
      request = {.failure = control::wire_error::of(*failure), .reporter_rank = reporter_of(*group_)};
    } else if (ours != nullptr && is_recoverable(ours->code())) {
      // If this group is intact, the error came from another group, and its rank means nothing here.
      request.failure = {ours->code(), ours->what(), group_ ? std::nullopt : ours->rank()};
    } else if (failure && is_leaving_group()) {
      throw swallowed_roster_change(assigned.rank);
    } else {
      throw;
    }
    if (state_ != nullptr) state_->mark_modified();
  }
  session_.throw_if_ended();
  return request;
}

inline void regrouping_loop::rethrow_if_swallowed() {
  const auto warn = [&](const error& mistake) {
    emit({.name = "error_ignored", .fields = {{"cause", mistake.what()}}});
  };
  if (is_leaving_group()) {
    warn(swallowed_roster_change(group_->rank()));
    state_->mark_modified();
    throw roster_change{};
  }
  const auto failure = group_->failure();
  if (!failure || failed_calls(*group_) == 0) return;
  if (is_recoverable(failure->code())) warn(control::swallowed_failure(group_->rank(), *failure));
  throw error{*failure};
}

inline void regrouping_loop::join_generation(const rank_assignment& assigned) {
  listen_address_ = assigned.address.empty() ? options_.listen_address : assigned.address;
  trace_stage("forming the group");
  group_.emplace(form_group(config_.job, assigned));
  session_.set_group(&*group_);
  control::joined report;
  if (state_ != nullptr) {
    trace_stage("syncing the state");
    state_->sync(*group_, sync_options_for(assigned));
    report = {state_->held().agreed.number, state_->held().run};
  }
  joined_at_ = clock::now();
  session_.machine()->join(report);
}

inline sync_options regrouping_loop::sync_options_for(const rank_assignment& assigned) {
  const auto on_commit = [this](std::uint64_t commits, bool changed) {
    session_.machine()->on_commit(commits, changed);
  };
  return {.change_pending = [this] { return session_.machine()->change_pending(); },
          .must_resume = assigned.must_resume,
          .may_be_behind = assigned.may_be_behind,
          .run = assigned.run,
          .hands_over = assigned.hands_over,
          .on_commit = on_commit,
          .on_event = [this](event what) { emit(std::move(what)); },
          .on_mistake = [this](const error& mistake) { report_failure(std::make_exception_ptr(mistake)); }};
}

inline process_group regrouping_loop::form_group(std::string name, const rank_assignment& assigned) {
  store::tcp& rendezvous = bootstrap_store();
  membership self{.rank = assigned.rank,
                  .size = assigned.size,
                  .job = std::move(name),
                  .generation = assigned.generation,
                  .secret = options_.secret,
                  .host = config_.host,
                  .address = listen_address_.empty() ? rendezvous.local_address() : listen_address_,
                  .options = {.heartbeat_timeout = config_.heartbeat_timeout, .join_timeout = config_.join_timeout},
                  .cancel = session_.begin_forming(),
                  .id = config_.worker};
  self.options.call_timeout = config_.call_timeout.value_or(self.options.call_timeout);
  self.options.encrypt = config_.encrypt;
  self.options.ports = config_.ports;
  try {
    store_adapter keys{rendezvous};
    const bool is_elastic = assigned.generation != 0;
    process_group formed = is_elastic ? mesh_.join(self, assigned.mesh, keys) : join_group(transport_, self, keys);
    if (session_.trace()) trace_calls(formed, session_.trace());
    return formed;
  } catch (const error& thrown) {
    if (thrown.code() != errc::revoked) bootstrap_store_.reset();  // The store connection may be what failed.
    throw;
  }
}

inline void regrouping_loop::leave_group() {
  mesh_.close();
  session_.set_group(nullptr);
  if (group_) leave_if_last(*group_);
}

inline void regrouping_loop::drop_group() {
  session_.set_group(nullptr);
  if (state_ != nullptr) state_->detach();
  group_.reset();
}

inline void regrouping_loop::end(bool is_result) {
  drop_group();
  try {
    session_.savers().save();
  } catch (const error& cause) {
    event failed = checkpoint_failed(cause);
    if (is_result) failed.fields.emplace_back("final", std::int64_t{1});
    emit(std::move(failed));
  }
}

inline void regrouping_loop::report_failure(const std::exception_ptr& thrown) {
  control::wire_error failure{errc::system, "an exception that is not a std::exception"};
  try {
    std::rethrow_exception(thrown);
  } catch (const error& ours) {
    failure = control::wire_error::of(ours);
  } catch (const std::exception& theirs) {
    failure.message = theirs.what();
  } catch (...) {  // Ignored: it has no message to pass on.
  }
  session_.machine()->send_goodbye(std::move(failure));
}

inline store::tcp& regrouping_loop::connect_once(std::optional<store::tcp>& handle) {
  if (!handle) {
    const auto driver = control::driver_address::parse(options_.address);
    handle.emplace(driver.host, config_.store_port, options_.secret, config_.heartbeat_timeout);
  }
  return *handle;
}

inline store::tcp& regrouping_loop::bootstrap_store() {
  const auto place = session_.locate_store();
  if (!place) fail(errc::revoked, "the driver is being replaced");
  if (std::exchange(bootstrap_epoch_, place->epoch) == place->epoch && bootstrap_store_) return *bootstrap_store_;
  bootstrap_store_.reset();
  if (place->epoch == 0) {
    return bootstrap_store_.emplace(place->host, place->port, options_.secret, config_.heartbeat_timeout);
  }
  bootstrap_store_ = store_access::connect(place->host, place->port, options_.secret, [this] {
    const auto now = session_.locate_store();
    return !now || now->epoch != bootstrap_epoch_;
  });
  return *bootstrap_store_;
}

}  // namespace gangway::detail
