#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/worker/worker_session.hpp>
#include <gangway/elastic/join_options.hpp>
#include <gangway/elastic/state.hpp>
#include <gangway/group/form_group.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway {

/// One worker's part in an elastic job. It never forks, takes a signal, exits or prints, so any program can hold one.
/// `leave`, `preempt` and `cancel` are for any thread, and the rest for one at a time.
class worker {
 public:
  using body = std::function<void(process_group&)>;

  /// Returns once the driver has admitted it. Destroying it leaves the job.
  worker(any_transport transport, join_options options)
      : transport_{transport},
        options_{std::move(options)},
        session_{options_},
        terms_{*session_.await([](const machine& self) { return self.terms(); })} {}

  const std::string& role() const { return terms_.role; }
  const std::string& host() const { return terms_.host; }

  /// What placement has given it, by kind and index.
  const std::vector<worker_device>& devices() const { return terms_.devices; }

  /// Runs `work` in this role's group, and again from the newest commit after each regrouping. Returns when every
  /// member of one generation has finished it. A worker calls this once.
  ///
  /// Throws `errc::revoked` if this worker has left or is dismissed, and `errc::peer_lost` if it loses the driver. An
  /// exception of `work`'s own is reported to the driver, takes this worker out of the job, and is thrown on.
  void elastic(state_base& state, const body& work) { run(&state, work); }

  /// The same for work that starts afresh each time. With no commit, only a loss changes its group.
  void elastic(const body& work) { run(nullptr, work); }

  /// Hands the driver the result, from inside `work`. It counts only if this generation finishes, and only the first
  /// from any member does, so the job has its result exactly once whoever dies when.
  void publish(std::string text) {
    if (!group_) detail::fail(errc::invalid_argument, "a result can be published only from inside elastic()");
    if (text.size() > detail::control::max_message_size / 2) {
      detail::fail(errc::invalid_argument, "a result of {} bytes is too large to publish", text.size());
    }
    session_.tell([&](machine& self) { self.publish(std::move(text)); });
  }

  /// Keys and values that all roles and generations share.
  store::tcp& store() { return connected(user_store_); }

  /// A group of fixed size beside the role's own, among any workers that give the same name. Each name serves once.
  process_group form_group(const std::string& name, int rank, int size) {
    return form(terms_.job + '/' + name, {.rank = rank, .size = size});
  }

  /// Leaves at the next commit, so that no work is lost. Nobody is started in its place.
  void leave() {
    session_.tell([](machine& self) { self.leave(true); });
  }

  /// The same within the grace period, and with a replacement.
  void preempt() {
    session_.tell([](machine& self) { self.leave(false); });
  }

  /// Leaves now. The others go back to the last commit.
  void cancel() {
    session_.tell([](machine& self) { self.say_goodbye(std::nullopt); });
  }

  /// Leaves now, and gives the driver the reason.
  void fail(const std::exception_ptr& thrown) {
    detail::control::wire_error failure{errc::system, "an exception that is no std::exception"};
    try {
      std::rethrow_exception(thrown);
    } catch (const error& ours) {
      failure = detail::control::wire_error::of(ours);
    } catch (const std::exception& theirs) {
      failure.message = theirs.what();
    } catch (...) {  // Ignored: it has no text to pass on.
    }
    session_.tell([&](machine& self) { self.say_goodbye(std::move(failure)); });
  }

  /// Whether this worker is out of the job because it left or was told to, and not through any failure.
  bool was_dismissed() {
    bool dismissed = false;
    session_.tell([&](machine& self) { dismissed = self.was_dismissed(); });
    return dismissed;
  }

 private:
  using machine = detail::control::worker_machine;

  static bool is_setback(errc code) {
    return code == errc::peer_lost || code == errc::revoked || code == errc::timed_out;
  }

  void run(state_base* state, const body& work) {
    if (std::exchange(has_run_, true)) detail::fail(errc::invalid_argument, "a worker calls elastic() once");
    if (state != nullptr && role() != "worker") state->keep_checkpoints_below(role());
    try {
      connected(own_store_);
      for (std::optional<detail::control::ready> request{std::in_place}; request;) {
        request->commits = state != nullptr ? state->commits() : 0;
        request->keeps_checkpoints = state != nullptr && state->keeps_checkpoints();
        request->since_commit =
            clock::now() - std::max(joined_at_, state != nullptr ? state->committed_at_ : joined_at_);
        enter_stage("waiting for a group");
        session_.tell([&](machine& self) { self.ask(*request); });
        const auto roster = *session_.await([](const machine& self) { return self.roster(); });
        // Only now has every member come back, so that none can take the closing of the old group for a loss.
        auto broken = group_ && group_->failure() ? detail::communicator_of(*group_).stay() : nullptr;
        drop_group(state);
        broken_connections_ = std::move(broken);
        request = take_part(roster, state, work);
      }
    } catch (...) {
      fail(std::current_exception());
      drop_group(state);
      bool must_checkpoint = false;
      session_.tell([&](machine& self) { must_checkpoint = self.must_checkpoint(); });
      if (must_checkpoint && state != nullptr) state->checkpoint_alone();
      throw;
    }
    drop_group(state);
    enter_stage("");
  }

  /// One generation. Gives the request for the next, or nothing if the work is over.
  std::optional<detail::control::ready> take_part(const detail::control::rank_assignment& roster, state_base* state,
                                                  const body& work) {
    detail::control::ready request;
    try {
      join(roster, state);
      enter_stage(fmt::format("generation {}: rank {} of {}", roster.generation, roster.rank, roster.size));
      work(*group_);
      enter_stage("waiting for the others to finish");
      session_.tell([](machine& self) { self.finish(); });
      const auto released = session_.await([](const machine& self) {
        return self.released() || self.interruption() ? std::optional{self.released()} : std::nullopt;
      });
      if (*released) return std::nullopt;
      request.failure = {errc::revoked, "another member could not finish"};
    } catch (const roster_change&) {  // Ignored: asking again is all that it takes.
    } catch (const std::exception& thrown) {
      const auto* ours = dynamic_cast<const error*>(&thrown);
      if (const auto failure = group_ ? group_->failure() : std::nullopt; failure && is_setback(failure->code())) {
        request = {.failure = detail::control::wire_error::of(*failure), .reporter_rank = detail::reporter_of(*group_)};
      } else if (ours != nullptr && is_setback(ours->code())) {
        // A rank in an error from some other group is not one of this group's.
        request.failure = {ours->code(), ours->what(), group_ ? std::nullopt : ours->rank()};
      } else {
        throw;
      }
    }
    session_.throw_if_ended();
    return request;
  }

  void join(const detail::control::rank_assignment& roster, state_base* state) {
    address_ = roster.address;
    enter_stage("forming the group");
    group_.emplace(form(terms_.job, roster));
    session_.watch(&*group_);
    if (state != nullptr) {
      const auto change_pending = [this, state] {
        broken_connections_.reset();
        bool pending = false;
        session_.tell([&](machine& self) { pending = self.committing(state->commits()); });
        return pending;
      };
      enter_stage("syncing the state");
      state->sync(
          *group_,
          {.change_pending = change_pending, .must_resume = roster.must_resume, .may_be_behind = roster.may_be_behind});
    }
    joined_at_ = clock::now();
    session_.tell([&](machine& self) { self.join(state != nullptr ? state->commits() : 0); });
  }

  process_group form(std::string name, const detail::control::rank_assignment& place) {
    store::tcp& meeting = connected(own_store_);
    membership self{.rank = place.rank,
                    .size = place.size,
                    .job = std::move(name),
                    .generation = place.generation,
                    .secret = options_.secret,
                    .host = terms_.host,
                    .address = address_.empty() ? meeting.local_address() : address_,
                    .options = {.heartbeat_timeout = terms_.heartbeat_timeout, .join_timeout = terms_.join_timeout},
                    .cancel = session_.begin_forming()};
    self.options.call_timeout = terms_.call_timeout.value_or(self.options.call_timeout);
    try {
      process_group formed = gangway::form_group(transport_, self, meeting);
      if (session_.traced()) detail::communicator_of(formed).record_in(session_.traced());
      return formed;
    } catch (const error& thrown) {
      if (thrown.code() != errc::revoked) own_store_.reset();  // The connection may be what failed.
      throw;
    }
  }

  void enter_stage(std::string name) const {
    if (session_.traced()) session_.traced()->enter(std::move(name));
  }

  void drop_group(state_base* state) {
    session_.watch(nullptr);
    if (state != nullptr) state->detach();
    group_.reset();
    broken_connections_.reset();
  }

  store::tcp& connected(std::optional<store::tcp>& handle) {
    if (!handle) {
      const auto driver = detail::control::driver_address::parse(options_.address);
      handle.emplace(driver.host, terms_.store_port, options_.secret, terms_.heartbeat_timeout);
    }
    return *handle;
  }

  any_transport transport_;
  join_options options_;
  detail::control::worker_session session_;
  detail::control::session_config terms_;
  std::optional<store::tcp> own_store_, user_store_;
  std::string address_;  ///< To listen on, if the driver has chosen one.
  std::optional<process_group> group_;
  /// Those of the last group. Closing them would hold up the recovery, so that waits for the next commit.
  std::shared_ptr<const detail::session> broken_connections_;
  clock::time_point joined_at_;
  bool has_run_ = false;
};

}  // namespace gangway
