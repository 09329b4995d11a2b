#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/launch/detail/join/join_loop.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE joining_host::joining_host(rendezvous& meeting, rendezvous_entry here, agent_starter launch,
                                          std::optional<std::string> run_id, const job_options& options)
    : meeting_{meeting},
      here_{std::move(here)},
      launch_{std::move(launch)},
      run_id_{std::move(run_id)},
      options_{options} {
  check_hosts({here_.self});
}

GANGWAY_INLINE std::optional<error> joining_host::serve() {
  const signal_watch signals{{SIGTERM, SIGINT, SIGHUP, SIGQUIT},
                             [this](int number) { (number == SIGTERM ? leave_ : quit_).ring(); }};
  try {
    for (lost_at_ = clock::now(); !attend();) {
      if (wait_for_any({leave_.get(), quit_.get()}, pause)) return error{errc::revoked, "this host was stopped"};
    }
    return std::nullopt;
  } catch (const error& thrown) {
    return thrown;
  }
}

GANGWAY_INLINE bool joining_host::attend() {
  std::string cause = "no driver has come";
  try {
    addresses_ = meeting_.find_driver(time_to_answer);
  } catch (const error& unknown) {  // The driver may well be where it was.
    cause = unknown.what();
  }
  if (addresses_.empty()) return joined_at_ ? give_up("it is no longer registered") : endure(cause);

  const route_search search{addresses_, key_, time_to_answer};
  if (!search.found().empty()) return visit(search.found().front());
  if (!joined_at_ && search.failure().code() == errc::unauthorized) {
    fail(errc::unauthorized, "{}: give every host the same GANGWAY_SECRET_FILE", search.failure().what());
  }
  // At the driver's other addresses, it may be this host itself that answers.
  if (joined_at_ && search.was_refused_at(*joined_at_)) return give_up(search.failure().what());
  return endure(search.failure().what());
}

GANGWAY_INLINE bool joining_host::visit(const route& way) {
  host_visit link{way, key_, {here_.self.name, here_.self.slots}, launch_, run_id_, options_.start_timeout};
  const join_machine& ended = link.run(leave_.get(), quit_.get());
  if (const auto& last = ended.farewell()) {
    if (last->failure) throw last->failure->raised();
    return true;
  }
  if (ended.ending()->code == errc::invalid_argument) throw ended.ending()->raised();
  if (ended.terms()) {
    joined_at_ = way.address();
    has_complained_ = false;
    lost_at_ = clock::now();
  }
  // After a cut, the driver may keep this host's name for a heartbeat longer.
  if (!joined_at_ && ended.ending()->code == errc::mismatch) throw ended.ending()->raised();
  return endure(ended.ending()->message);
}

GANGWAY_INLINE bool joining_host::endure(const std::string& cause) {
  const duration limit = here_.expects_driver && !joined_at_ ? options_.start_timeout : options_.elastic_timeout;
  const duration waited = clock::now() - lost_at_;
  if (waited >= limit) fail(errc::timed_out, "gave up on joining after {:g} s: {}", in_seconds(limit), cause);
  if (waited >= std::chrono::seconds{2} && !std::exchange(has_complained_, true)) {
    print_now(stderr, fmt::format("gangway: waiting to join: {}\n", cause));
  }
  return false;
}

}  // namespace gangway::detail::control
