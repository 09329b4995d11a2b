#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/io/driver_address.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/worker/worker_session.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/group/detail/api/group_access.hpp>

namespace gangway {

/// The regrouping loop: get a rank from the driver, form the group, sync the state, run the work, and repeat.
class worker::impl {
 public:
  impl(any_transport transport, join_options options)
      : transport_{transport}, options_{std::move(options)}, session_{options_}, config_{session_.wait_for_config()} {}

 private:
  friend worker;

  using ready = detail::control::ready;
  using rank_assignment = detail::control::rank_assignment;

  /// Whether an error leads to a regrouping, instead of failing this worker.
  static bool is_recoverable(errc code) {
    return code == errc::peer_lost || code == errc::revoked || code == errc::timed_out;
  }

  inline void run(state_base* state, const body& work);

  /// Returns the request for the next generation, or nothing if the work is finished.
  inline std::optional<ready> run_generation(const rank_assignment& assigned, state_base* state, const body& work);

  inline void join_generation(const rank_assignment& assigned, state_base* state);
  inline process_group form_group(std::string name, const rank_assignment& assigned);
  inline void drop_group(state_base* state);
  inline void report_failure(const std::exception_ptr& thrown);
  inline store::tcp& connect_once(std::optional<store::tcp>& handle);

  void trace_stage(std::string name) const {
    if (session_.trace()) session_.trace()->enter(std::move(name));
  }

  any_transport transport_;
  join_options options_;
  detail::control::worker_session session_;
  detail::control::session_config config_;
  std::optional<store::tcp> bootstrap_store_, user_store_;
  std::string listen_address_;  ///< Empty unless the driver has chosen one.
  std::optional<process_group> group_;
  /// The connections of the last failed group. Closing them would delay recovery, so that waits for the next commit.
  std::shared_ptr<const void> broken_connections_;
  clock::time_point joined_at_;
  bool has_run_ = false;
};

inline void worker::impl::run(state_base* state, const body& work) {
  if (std::exchange(has_run_, true)) detail::fail(errc::invalid_argument, "worker::elastic() can be called only once");
  if (state != nullptr && config_.role != "worker") state->use_checkpoint_subfolder(config_.role);
  try {
    connect_once(bootstrap_store_);
    for (std::optional<ready> request{std::in_place}; request;) {
      request->commits = state != nullptr ? state->commits() : 0;
      request->keeps_checkpoints = state != nullptr && state->keeps_checkpoints();
      request->since_commit = clock::now() - std::max(joined_at_, state != nullptr ? state->committed_at_ : joined_at_);
      trace_stage("waiting for a group");
      session_.machine()->request_assignment(*request);
      const rank_assignment assigned = session_.wait_for_assignment();
      // Every member has left the old group by now, so none can mistake its closing for a lost peer.
      auto broken = group_ && group_->failure() ? detail::hold_connections(*group_) : nullptr;
      drop_group(state);
      broken_connections_ = std::move(broken);
      request = run_generation(assigned, state, work);
    }
  } catch (...) {
    report_failure(std::current_exception());
    drop_group(state);
    const bool must_checkpoint = session_.machine()->must_checkpoint();
    if (must_checkpoint && state != nullptr) state->checkpoint_without_group();
    throw;
  }
  drop_group(state);
  trace_stage("");
}

inline std::optional<detail::control::ready> worker::impl::run_generation(const rank_assignment& assigned,
                                                                          state_base* state, const body& work) {
  ready request;
  try {
    join_generation(assigned, state);
    trace_stage(fmt::format("generation {}: rank {} of {}", assigned.generation, assigned.rank, assigned.size));
    work(*group_);
    trace_stage("waiting for the others to finish");
    session_.machine()->finish();
    if (session_.wait_for_release()) return std::nullopt;
    request.failure = {errc::revoked, "another member could not finish"};
  } catch (const roster_change&) {  // Ignored: the caller asks for the next assignment.
  } catch (const std::exception& thrown) {
    const auto* ours = dynamic_cast<const error*>(&thrown);
    if (const auto failure = group_ ? group_->failure() : std::nullopt; failure && is_recoverable(failure->code())) {
      request = {.failure = detail::control::wire_error::of(*failure), .reporter_rank = detail::reporter_of(*group_)};
    } else if (ours != nullptr && is_recoverable(ours->code())) {
      // If this group is intact, the error came from another group, and its rank means nothing here.
      request.failure = {ours->code(), ours->what(), group_ ? std::nullopt : ours->rank()};
    } else {
      throw;
    }
  }
  session_.throw_if_ended();
  return request;
}

inline void worker::impl::join_generation(const rank_assignment& assigned, state_base* state) {
  listen_address_ = assigned.address.empty() ? options_.listen_address : assigned.address;
  trace_stage("forming the group");
  group_.emplace(form_group(config_.job, assigned));
  session_.set_group(&*group_);
  if (state != nullptr) {
    const auto change_pending = [this, state] {
      broken_connections_.reset();
      return session_.machine()->on_commit(state->commits());
    };
    trace_stage("syncing the state");
    state->sync(*group_, {.change_pending = change_pending,
                          .must_resume = assigned.must_resume,
                          .may_be_behind = assigned.may_be_behind});
  }
  joined_at_ = clock::now();
  session_.machine()->join(state != nullptr ? state->commits() : 0);
}

inline process_group worker::impl::form_group(std::string name, const rank_assignment& assigned) {
  store::tcp& rendezvous = connect_once(bootstrap_store_);
  membership self{.rank = assigned.rank,
                  .size = assigned.size,
                  .job = std::move(name),
                  .generation = assigned.generation,
                  .secret = options_.secret,
                  .host = config_.host,
                  .address = listen_address_.empty() ? rendezvous.local_address() : listen_address_,
                  .options = {.heartbeat_timeout = config_.heartbeat_timeout, .join_timeout = config_.join_timeout},
                  .cancel = session_.begin_forming()};
  self.options.call_timeout = config_.call_timeout.value_or(self.options.call_timeout);
  try {
    process_group formed = gangway::form_group(transport_, self, rendezvous);
    if (session_.trace()) detail::trace_calls(formed, session_.trace());
    return formed;
  } catch (const error& thrown) {
    if (thrown.code() != errc::revoked) bootstrap_store_.reset();  // The store connection may be what failed.
    throw;
  }
}

inline void worker::impl::drop_group(state_base* state) {
  session_.set_group(nullptr);
  if (state != nullptr) state->detach();
  group_.reset();
  broken_connections_.reset();
}

inline void worker::impl::report_failure(const std::exception_ptr& thrown) {
  detail::control::wire_error failure{errc::system, "an exception that is not a std::exception"};
  try {
    std::rethrow_exception(thrown);
  } catch (const error& ours) {
    failure = detail::control::wire_error::of(ours);
  } catch (const std::exception& theirs) {
    failure.message = theirs.what();
  } catch (...) {  // Ignored: it has no message to pass on.
  }
  session_.machine()->send_goodbye(std::move(failure));
}

inline store::tcp& worker::impl::connect_once(std::optional<store::tcp>& handle) {
  if (!handle) {
    const auto driver = detail::control::driver_address::parse(options_.address);
    handle.emplace(driver.host, config_.store_port, options_.secret, config_.heartbeat_timeout);
  }
  return *handle;
}

GANGWAY_INLINE worker::worker(any_transport transport, join_options options)
    : impl_{std::make_unique<impl>(transport, std::move(options))} {}

GANGWAY_INLINE worker::~worker() = default;

GANGWAY_INLINE const std::string& worker::role() const { return impl_->config_.role; }

GANGWAY_INLINE const std::string& worker::host() const { return impl_->config_.host; }

GANGWAY_INLINE const std::vector<worker_device>& worker::devices() const { return impl_->config_.devices; }

GANGWAY_INLINE void worker::elastic(state_base& state, const body& work) { impl_->run(&state, work); }

GANGWAY_INLINE void worker::elastic(const body& work) { impl_->run(nullptr, work); }

GANGWAY_INLINE void worker::publish(std::string text) {
  if (!impl_->group_) detail::fail(errc::invalid_argument, "worker::publish() can be called only inside elastic()");
  impl_->session_.machine()->publish(std::move(text));
}

GANGWAY_INLINE void worker::publish_part(std::string text) {
  if (!impl_->group_) detail::fail(errc::invalid_argument, "worker::publish_part() can be called only inside elastic()");
  impl_->session_.machine()->publish(std::move(text), true);
}

GANGWAY_INLINE void worker::emit(std::string name, std::vector<std::pair<std::string, event::value>> fields) {
  detail::control::worker_event what{std::move(name), std::move(fields)};
  if (const auto problem = what.problem()) throw error{errc::invalid_argument, *problem};
  impl_->session_.machine()->emit(std::move(what));
}

GANGWAY_INLINE store::tcp& worker::store() {
  if (!impl_->user_store_) impl_->connect_once(impl_->user_store_).identify_worker(impl_->config_.store_writer);
  return *impl_->user_store_;
}

GANGWAY_INLINE process_group worker::form_group(const std::string& name, int rank, int size) {
  return impl_->form_group(impl_->config_.job + '/' + name, {.rank = rank, .size = size});
}

GANGWAY_INLINE void worker::leave() { impl_->session_.machine()->leave(true); }

GANGWAY_INLINE void worker::preempt() { impl_->session_.machine()->leave(false); }

GANGWAY_INLINE void worker::cancel() { impl_->session_.machine()->send_goodbye(std::nullopt); }

GANGWAY_INLINE void worker::fail(const std::exception_ptr& thrown) { impl_->report_failure(thrown); }

GANGWAY_INLINE bool worker::was_dismissed() { return impl_->session_.machine()->was_dismissed(); }

}  // namespace gangway
