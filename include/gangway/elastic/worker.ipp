#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/worker.hpp>

namespace gangway {

GANGWAY_INLINE worker::worker(any_transport transport, join_options options)
    : transport_{transport},
      options_{std::move(options)},
      session_{options_},
      terms_{*session_.await([](const machine& self) { return self.terms(); })} {}

GANGWAY_INLINE void worker::publish(std::string text) {
  if (!group_) detail::fail(errc::invalid_argument, "a result can be published only from inside elastic()");
  if (text.size() > detail::control::max_message_size / 2) {
    detail::fail(errc::invalid_argument, "a result of {} bytes is too large to publish", text.size());
  }
  session_.tell([&](machine& self) { self.publish(std::move(text)); });
}

GANGWAY_INLINE void worker::emit(std::string name, std::vector<std::pair<std::string, event::value>> fields) {
  detail::control::worker_event what{std::move(name), std::move(fields)};
  if (const auto problem = what.problem()) throw error{errc::invalid_argument, *problem};
  session_.tell([&](machine& self) { self.emit(std::move(what)); });
}

GANGWAY_INLINE process_group worker::form_group(const std::string& name, int rank, int size) {
  return form(terms_.job + '/' + name, {.rank = rank, .size = size});
}

GANGWAY_INLINE void worker::leave() {
  session_.tell([](machine& self) { self.leave(true); });
}

GANGWAY_INLINE void worker::preempt() {
  session_.tell([](machine& self) { self.leave(false); });
}

GANGWAY_INLINE void worker::cancel() {
  session_.tell([](machine& self) { self.say_goodbye(std::nullopt); });
}

GANGWAY_INLINE void worker::fail(const std::exception_ptr& thrown) {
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

GANGWAY_INLINE bool worker::was_dismissed() {
  bool dismissed = false;
  session_.tell([&](machine& self) { dismissed = self.was_dismissed(); });
  return dismissed;
}

GANGWAY_INLINE bool worker::is_setback(errc code) {
  return code == errc::peer_lost || code == errc::revoked || code == errc::timed_out;
}

GANGWAY_INLINE void worker::run(state_base* state, const body& work) {
  if (std::exchange(has_run_, true)) detail::fail(errc::invalid_argument, "a worker calls elastic() once");
  if (state != nullptr && role() != "worker") state->keep_checkpoints_below(role());
  try {
    connected(own_store_);
    for (std::optional<detail::control::ready> request{std::in_place}; request;) {
      request->commits = state != nullptr ? state->commits() : 0;
      request->keeps_checkpoints = state != nullptr && state->keeps_checkpoints();
      request->since_commit = clock::now() - std::max(joined_at_, state != nullptr ? state->committed_at_ : joined_at_);
      enter_stage("waiting for a group");
      session_.tell([&](machine& self) { self.ask(*request); });
      const auto roster = *session_.await([](const machine& self) { return self.roster(); });
      // Only now has every member come back, so that none can take the closing of the old group for a loss.
      auto broken = group_ && group_->failure() ? detail::hold_connections(*group_) : nullptr;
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

GANGWAY_INLINE std::optional<detail::control::ready> worker::take_part(const detail::control::rank_assignment& roster,
                                                                       state_base* state, const body& work) {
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

GANGWAY_INLINE void worker::join(const detail::control::rank_assignment& roster, state_base* state) {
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

GANGWAY_INLINE process_group worker::form(std::string name, const detail::control::rank_assignment& place) {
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
    if (session_.traced()) detail::trace_calls(formed, session_.traced());
    return formed;
  } catch (const error& thrown) {
    if (thrown.code() != errc::revoked) own_store_.reset();  // The connection may be what failed.
    throw;
  }
}

GANGWAY_INLINE void worker::enter_stage(std::string name) const {
  if (session_.traced()) session_.traced()->enter(std::move(name));
}

GANGWAY_INLINE void worker::drop_group(state_base* state) {
  session_.watch(nullptr);
  if (state != nullptr) state->detach();
  group_.reset();
  broken_connections_.reset();
}

GANGWAY_INLINE store::tcp& worker::connected(std::optional<store::tcp>& handle) {
  if (!handle) {
    const auto driver = detail::control::driver_address::parse(options_.address);
    handle.emplace(driver.host, terms_.store_port, options_.secret, terms_.heartbeat_timeout);
  }
  return *handle;
}

}  // namespace gangway
