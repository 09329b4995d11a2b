#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include <gangway/core/detail/counted.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/event.hpp>

namespace gangway::detail {

/// Tells whoever watches the terminal of the troubles that a job gets over. One that ends the job is the result's to
/// tell, so a loss is held back until the job is seen to go on.
class console_log {
 public:
  void operator()(const event& what) {
    if (what.name == "worker_lost" && losses_++ == 0) first_loss_ = what.text("cause");
    const bool goes_on =
        what.name == "generation_forming" || what.name == "worker_started" || what.name == "waiting_for_workers";
    if (goes_on && losses_ > 0) {
      say(first_loss_ + (losses_ > 1 ? fmt::format(" (and {} more)", losses_ - 1) : ""));
      losses_ = 0;
    }
    if (what.name == "waiting_for_workers") {
      say(fmt::format("waiting for {}, with {} so far", counted(what.number("needed"), "worker"),
                      what.number("available")));
    }
    if (what.name == "host_resting") {
      say(fmt::format("{} keeps losing another host, and rests for {:g} s", what.text("host"), what.real("seconds")));
    }
    if (what.name == "placement_pending") say(what.text("cause"));
    if (what.name == "probe_warning") say(fmt::format("on {}: {}", what.text("host"), what.text("cause")));
    if (what.name == "discovery_failed") say("keeping the last list of hosts: " + what.text("cause"));
  }

 private:
  static void say(std::string_view text) { print_now(stderr, fmt::format("gangway: {}\n", text)); }

  std::string first_loss_;
  int losses_ = 0;
};

}  // namespace gangway::detail
