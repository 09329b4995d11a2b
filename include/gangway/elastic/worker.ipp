#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/worker/regrouping_loop.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/store/detail/store_access.hpp>

namespace gangway {

class worker::impl : public detail::regrouping_loop {
 public:
  using regrouping_loop::regrouping_loop;
};

GANGWAY_INLINE worker::worker(any_transport transport, join_options options)
    : impl_{std::make_unique<impl>(transport, std::move(options))} {}

GANGWAY_INLINE worker::~worker() = default;

GANGWAY_INLINE const std::string& worker::role() const { return impl_->config_.role; }

GANGWAY_INLINE const std::string& worker::host() const { return impl_->config_.host; }

GANGWAY_INLINE const std::vector<worker_device>& worker::devices() const { return impl_->config_.devices; }

GANGWAY_INLINE roster_difference worker::roster_changes() const {
  return difference_between(impl_->previous_roster_, impl_->last_roster_);
}

GANGWAY_INLINE void worker::elastic(state_base& state, const body& work) { impl_->run(&state, work); }

GANGWAY_INLINE void worker::elastic(state_base& state, sharded_base& shards, const body& work) {
  state.attach(shards);
  elastic(state, work);
}

GANGWAY_INLINE void worker::elastic(const body& work) { impl_->run(nullptr, work); }

GANGWAY_INLINE void worker::publish(std::string text) {
  if (!impl_->group_) detail::fail(errc::invalid_argument, "worker::publish() can be called only inside elastic()");
  impl_->session_.machine()->publish(std::move(text));
}

GANGWAY_INLINE void worker::publish_part(std::string text) {
  if (!impl_->group_)
    detail::fail(errc::invalid_argument, "worker::publish_part() can be called only inside elastic()");
  impl_->session_.machine()->publish(std::move(text), true);
}

GANGWAY_INLINE void worker::emit(std::string name, std::vector<std::pair<std::string, event::value>> fields) {
  if (name == "checkpoint_failed" || name == "checkpoint_resumed" || name == "error_ignored" || name == "shards_lost") {
    detail::fail(errc::invalid_argument, "cannot emit the event \"{}\": the library uses that name; choose another",
                 name);
  }
  detail::control::worker_event what{std::move(name), std::move(fields)};
  if (const auto problem = what.problem()) throw error{errc::invalid_argument, *problem};
  impl_->session_.machine()->emit(std::move(what));
}

GANGWAY_INLINE void worker::end_with_work() { impl_->session_.machine()->end_with_work(); }

GANGWAY_INLINE store::tcp& worker::store() {
  if (!impl_->user_store_ && impl_->config_.epoch > 0) {
    const auto locate = [&session = impl_->session_] { return session.locate_store(); };
    impl_->user_store_ = detail::store_access::follow_driver(locate, impl_->options_.secret);
  }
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

GANGWAY_INLINE void worker::save_last_commit() { impl_->session_.savers().save(); }

GANGWAY_INLINE bool worker::was_dismissed() { return impl_->session_.machine()->was_dismissed(); }

}  // namespace gangway
