#pragma once

#include <cstring>
#include <future>
#include <optional>
#include <string>
#include <utility>

#include <gangway/elastic/detail/driver_runtime.hpp>

namespace gangway {

/// Where a driver's workers come from, if it is to start them.
struct worker_source {
  any_discovery discovery;
  launcher launch;
  /// The program may not use the library. Until a worker says hello, they are started and restarted as a gang.
  bool any_program = false;
};

/// Drives one job, on threads of its own. It never forks, takes a signal, exits or prints; only a launcher or a
/// discovery policy that it is given may. Every call is safe from any thread. Destroying it cancels the job and waits.
class driver {
 public:
  /// A job whose workers come by themselves, with its address and secret.
  explicit driver(job_options options, gangway::secret key = gangway::secret::random())
      : runtime_{checked(std::move(options)), std::move(key), std::nullopt, nullptr, false} {}

  /// A job that starts its workers. Others may still join.
  driver(job_options options, worker_source source, gangway::secret key = gangway::secret::random())
      : runtime_{checked(std::move(options)), std::move(key), std::move(source.discovery), std::move(source.launch),
                 source.any_program} {}

  /// As `host:port`.
  const std::string& address() const { return runtime_.address(); }
  const gangway::secret& secret() const { return runtime_.key(); }

  job_status status() const { return runtime_.status(); }

  /// The result, once the job has ended, its processes are gone and the sinks have had everything.
  std::optional<job_result> wait(deadline until) const {
    const auto result = runtime_.result();
    if (result.wait_until(until.when()) != std::future_status::ready) return std::nullopt;
    return result.get();
  }

  /// Ends the job at the next commit, which writes a checkpoint if the state has any, or else after the grace period.
  void preempt() {
    runtime_.tell([](machine& self) { self.preempt(); });
  }

  /// Ends the job now.
  void cancel() { runtime_.stop({errc::revoked, "the job was cancelled"}); }

  /// Ends the job by sending its workers a signal. They have the grace period to go.
  void interrupt(int signal) {
    runtime_.tell([signal](machine& self) {
      self.stop({errc::revoked, fmt::format("the job was stopped by signal {} ({})", signal, ::strsignal(signal))},
                signal);
    });
  }

  /// Sends a signal to each worker that an agent has started, and to its process group.
  void signal_workers(int signal) {
    runtime_.tell([signal](machine& self) { self.signal_workers(signal); });
  }

 private:
  using machine = detail::control::driver_machine;

  static job_options checked(job_options options) {
    detail::validate(options);
    return options;
  }

  detail::control::driver_runtime runtime_;
};

/// Asks a running job's driver how things stand.
inline job_status query_status(const std::string& address, const secret& key, deadline until) {
  namespace control = detail::control;
  asio::io_context context{1};
  const auto link = std::make_shared<control::channel>(asio::ip::tcp::socket{context}, key);
  std::optional<job_status> status;
  error failure{errc::timed_out, "does not answer"};
  link->on_messages = [&](std::vector<control::message> messages) {
    if (auto* reply = std::get_if<control::status_reply>(&messages.front())) status = std::move(reply->status);
  };
  link->on_closed = [&](const error& cause) { failure = cause; };
  const auto where = control::driver_address::parse(address);
  link->call(detail::resolve(where.host, where.port), until.remaining());
  link->send(control::status_request{});
  context.run_until(until.when());
  if (!status) detail::fail(failure.code(), "the driver at {} {}", address, failure.what());
  return *std::move(status);
}

}  // namespace gangway
