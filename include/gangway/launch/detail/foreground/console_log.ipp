#pragma once

#include <gangway/launch/detail/foreground/console_log.hpp>

namespace gangway::detail {

GANGWAY_INLINE void console_log::operator()(const event& what) {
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

}  // namespace gangway::detail
