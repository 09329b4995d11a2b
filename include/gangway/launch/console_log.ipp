#pragma once

#include <functional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/detail/counted.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/launch/console_log.hpp>

namespace gangway::detail {

/// The event sink of `add_console_log`. A loss that ends the job is reported by the job's result, so losses are printed
/// only once a later event shows that the job continues.
class console_sink {
 public:
  explicit console_sink(std::function<void(const event&)> inner) : inner_{std::move(inner)} {}

  void operator()(const event& what) {
    if (inner_) inner_(what);
    if (what.name == "worker_lost" && unreported_losses_++ == 0) first_loss_ = what.text("cause");
    const bool job_continues =
        what.name == "generation_forming" || what.name == "worker_started" || what.name == "waiting_for_workers";
    if (job_continues && unreported_losses_ > 0) {
      print(first_loss_ + (unreported_losses_ > 1 ? fmt::format(" (and {} more)", unreported_losses_ - 1) : ""));
      unreported_losses_ = 0;
    }
    if (what.name == "waiting_for_workers") {
      print(fmt::format("waiting for {}, with {} so far", counted(what.number("needed"), "worker"),
                        what.number("available")));
    }
    if (what.name == "host_resting") {
      print(fmt::format("host {} keeps losing its connection to another host, and is cordoned for {:g} s",
                        what.text("host"), what.real("seconds")));
    }
    if (what.name == "placement_pending") print(what.text("cause"));
    if (what.name == "probe_warning") print(fmt::format("on {}: {}", what.text("host"), what.text("cause")));
    if (what.name == "discovery_failed") print("keeping the last list of hosts: " + what.text("cause"));
  }

 private:
  static void print(std::string_view text) { write_console(stderr, fmt::format("gangway: {}\n", text)); }

  std::function<void(const event&)> inner_;
  std::string first_loss_;
  int unreported_losses_ = 0;
};

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE void write_console(std::FILE* console, std::string_view text) { detail::print_now(console, text); }

GANGWAY_INLINE void add_console_log(job_options& options) {
  options.on_event = detail::console_sink{std::move(options.on_event)};
}

}  // namespace gangway
