#pragma once

#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/detail/driver/runtime/driver_runtime.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/driver.hpp>

namespace gangway {

// The runtime is started only after `runtime_` is set, and joined before it is reset: callbacks may call the driver.

GANGWAY_INLINE driver::driver(job_options options, gangway::secret key) {
  validate(options);
  runtime_ = std::make_unique<detail::control::driver_runtime>(std::move(options), std::move(key), nullptr,
                                                               detail::control::driver_setup{});
  runtime_->start(std::nullopt);
}

GANGWAY_INLINE driver::driver(job_options options, const worker_source& source, gangway::secret key) {
  namespace control = detail::control;
  validate(options);
  control::driver_setup setup{
      .any_program = source.any_program,
      .own_host = source.discovery.as_rendezvous() != nullptr ? source.entered_as : "",
      .for_joining_hosts = {.workers = control::portable_command::of(source.program_for_joining_hosts)},
      .node = source.node,
      .machine = source.node ? detail::own_host_name() : ""};
  runtime_ = std::make_unique<control::driver_runtime>(std::move(options), std::move(key),
                                                       detail::private_access::inner(source.launch), std::move(setup));
  runtime_->start(source.discovery);
}

GANGWAY_INLINE driver::~driver() {
  cancel();
  runtime_->join();
}

GANGWAY_INLINE const std::vector<std::string>& driver::addresses() const { return runtime_->addresses(); }

GANGWAY_INLINE const secret& driver::secret() const { return runtime_->key(); }

GANGWAY_INLINE job_status driver::status() const { return runtime_->status(); }

GANGWAY_INLINE std::optional<job_result> driver::wait(deadline until) const {
  const auto result = runtime_->result();
  if (result.wait_until(until.when()) != std::future_status::ready) return std::nullopt;
  return result.get();
}

GANGWAY_INLINE void driver::preempt() {
  runtime_->post_input([](detail::control::driver_machine& machine) { machine.preempt(); });
}

GANGWAY_INLINE void driver::cancel() { runtime_->stop({errc::revoked, "the job was cancelled"}); }

GANGWAY_INLINE void driver::interrupt(int signal) {
  runtime_->post_input([signal](detail::control::driver_machine& machine) {
    machine.stop(detail::control::stopped_by(signal), signal);
  });
}

GANGWAY_INLINE void driver::signal_workers(int signal) {
  runtime_->post_input([signal](detail::control::driver_machine& machine) { machine.signal_workers(signal); });
}

GANGWAY_INLINE void driver::suspend() { runtime_->suspend(); }

GANGWAY_INLINE void driver::resume() {
  runtime_->post_input([](detail::control::driver_machine& machine) { machine.resume(); });
}

}  // namespace gangway
