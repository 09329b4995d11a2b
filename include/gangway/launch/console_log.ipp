#pragma once

#include <functional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/detail/counted.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/detail/foreground/console.hpp>

namespace gangway::detail {

/// The event sink of `add_console_log`.
class console_sink {
 public:
  explicit console_sink(std::function<void(const event&)> inner) : inner_{std::move(inner)} {}

  void operator()(const event& what) {
    if (inner_) inner_(what);
    if (what.name == "job_warning") warn(what);
    if (what.name == "waiting_for_workers") {
      print(fmt::format("waiting for {}, with {} so far", counted(what.number("needed"), "worker"),
                        what.number("available")));
    }
    if (what.name == "host_resting") {
      print(fmt::format("host {} keeps losing its connection to another host, and is cordoned for {:g} s",
                        what.text("host"), what.real("seconds")));
    }
    if (what.name == "checkpoint_resumed") print("resuming from " + what.text("file"));
    if (what.name == "shards_lost") print(what.text("cause"));
    if (what.name == "checkpoint_failed") print("a checkpoint has failed: " + what.text("cause"));
    if (what.name == "error_ignored") print(what.text("cause"));
    if (what.name == "placement_pending") print(what.text("cause"));
    if (what.name == "probe_warning") print(fmt::format("on {}: {}", what.text("host"), what.text("cause")));
    if (what.name == "discovery_failed") print("keeping the last list of hosts: " + what.text("cause"));
  }

 private:
  static void print(std::string_view text) { write_console(stderr, fmt::format("gangway: {}\n", text)); }

  /// Ranks often fail together, and a line for each would bury the first.
  void warn(const event& what) {
    constexpr int max_in_a_burst = 8;
    if (what.time - burst_began_ > std::chrono::seconds{1}) {
      burst_began_ = what.time;
      warnings_in_burst_ = 0;
    }
    if (++warnings_in_burst_ <= max_in_a_burst) print(what.text("cause"));
    if (warnings_in_burst_ == max_in_a_burst + 1) print("(further warnings of this second are only in the events)");
  }

  std::function<void(const event&)> inner_;
  std::chrono::system_clock::time_point burst_began_;
  int warnings_in_burst_ = 0;
};

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE void write_console(std::FILE* console, std::string_view text) { detail::console::write(console, text); }

GANGWAY_INLINE void write_diagnostic(std::string_view message) noexcept {
  try {
    write_console(stderr, fmt::format("gangway: {}{}", message, message.ends_with('\n') ? "" : "\n"));
  } catch (const std::exception&) {  // Ignored: there is no other place to report it.
  }
}

GANGWAY_INLINE void add_console_log(job_options& options) {
  options.on_event = detail::console_sink{std::move(options.on_event)};
}

}  // namespace gangway
