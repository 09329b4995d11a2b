#pragma once

#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/driver.hpp>

namespace gangway {

GANGWAY_INLINE driver::driver(job_options options, gangway::secret key)
    : runtime_{checked(std::move(options)), std::move(key), std::nullopt, nullptr, {}} {}

GANGWAY_INLINE driver::driver(job_options options, const worker_source& source, gangway::secret key)
    : runtime_{checked(std::move(options)), std::move(key), source.discovery,
               detail::private_access::inner(source.launch), setup_for(source)} {}

GANGWAY_INLINE std::optional<job_result> driver::wait(deadline until) const {
  const auto result = runtime_.result();
  if (result.wait_until(until.when()) != std::future_status::ready) return std::nullopt;
  return result.get();
}

GANGWAY_INLINE void driver::preempt() {
  runtime_.tell([](machine& self) { self.preempt(); });
}

GANGWAY_INLINE void driver::interrupt(int signal) {
  runtime_.tell([signal](machine& self) {
    self.stop({errc::revoked, fmt::format("the job was stopped by signal {} ({})", signal, ::strsignal(signal))},
              signal);
  });
}

GANGWAY_INLINE void driver::signal_workers(int signal) {
  runtime_.tell([signal](machine& self) { self.signal_workers(signal); });
}

GANGWAY_INLINE job_options driver::checked(job_options options) {
  detail::validate(options);
  return options;
}

GANGWAY_INLINE detail::control::driver_setup driver::setup_for(const worker_source& source) {
  return {.any_program = source.any_program,
          .own_host = source.discovery.as_rendezvous() != nullptr ? source.entered_as : "",
          .for_joining_hosts = {.workers = detail::control::portable_command::of(source.program_for_joining_hosts)}};
}

}  // namespace gangway
