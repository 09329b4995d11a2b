#pragma once

#include <optional>
#include <thread>
#include <utility>

#include <asio/io_context.hpp>
#include <fmt/format.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/query_status.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/detail/metrics/metrics_connection.hpp>
#include <gangway/launch/detail/metrics/metrics_text.hpp>
#include <gangway/launch/metrics.hpp>
#include <gangway/net/detail/acceptor.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail {

inline host_and_port parse_metrics_address(std::string_view text) {
  const bool is_port_alone = text.find(':') == std::string_view::npos;
  auto parsed = parse_host_and_port(is_port_alone ? "localhost:" + std::string{text} : std::string{text});
  if (!parsed || !parsed->port) {
    fail(errc::invalid_argument, "the address for metrics must be PORT or ADDRESS:PORT, not {}", excerpt(text));
  }
  if (is_port_alone) parsed->host = loopback_address();
  return *parsed;
}

}  // namespace gangway::detail

namespace gangway {

class metrics_server::impl {
 public:
  explicit impl(std::function<job_status()> status) : status_{std::move(status)} {}
  impl(const impl&) = delete;
  impl& operator=(const impl&) = delete;

  ~impl() {
    context_.stop();
    if (thread_.joinable()) thread_.join();
  }

  /// Returns the address as `host:port`.
  std::string start(const detail::host_and_port& address, port_range ports) {
    auto listener = detail::listen_on(context_, address.host, *address.port, ports);
    const auto bound = listener.local_endpoint();
    acceptor_.on_accept = [this](asio::ip::tcp::socket socket, auto token) {
      std::make_shared<detail::metrics_connection>(std::move(socket), [this] {
        return page();
      })->start(std::move(token));
    };
    acceptor_.open(std::move(listener));
    thread_ = detail::background_thread([this] { context_.run(); });
    return detail::join_address(bound.address().to_string(), bound.port());
  }

 private:
  /// Requests that come close together share a page, so that a flood of them costs the driver nothing.
  std::shared_ptr<const std::string> page() {
    if (!page_ || page_expiry_.passed()) {
      page_ = std::make_shared<const std::string>(to_metrics(status_()));
      page_expiry_ = std::chrono::milliseconds{100};
    }
    return page_;
  }

  std::function<job_status()> status_;
  std::shared_ptr<const std::string> page_;
  deadline page_expiry_ = clock::now();
  asio::io_context context_{1};
  detail::acceptor acceptor_;
  std::thread thread_;
};

GANGWAY_INLINE std::string to_metrics(const job_status& status) {
  return detail::job_metrics(status) + detail::worker_metrics(status.workers);
}

GANGWAY_INLINE metrics_server::metrics_server(std::string_view address, std::function<job_status()> status,
                                              port_range ports)
    : impl_{std::make_unique<impl>(std::move(status))} {
  try {
    url_ = fmt::format("http://{}/metrics", impl_->start(detail::parse_metrics_address(address), ports));
  } catch (const error& refused) {
    detail::fail(refused.code(), "cannot serve metrics: {}", refused.what());
  }
}

GANGWAY_INLINE metrics_server::~metrics_server() = default;

GANGWAY_INLINE void add_metrics_server(job_options& options, std::string_view address) {
  detail::parse_metrics_address(address);
  options.on_start = [address = std::string{address}, ports = options.ports, inner = std::move(options.on_start),
                      server = std::make_shared<std::optional<metrics_server>>()](const job_endpoints& job) {
    server->emplace(address, [job] { return query_status(job.address, job.secret, std::chrono::seconds{5}); }, ports);
    write_console(stderr, fmt::format("gangway: serving metrics at {}\n", (*server)->url()));
    if (inner) inner(job);
  };
}

}  // namespace gangway
