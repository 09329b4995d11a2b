#pragma once

#include <cstdint>
#include <functional>

#include <gangway/core/error.hpp>
#include <gangway/core/event.hpp>

namespace gangway::detail {

/// What a worker passes to `sync`: what it knows from the driver, and how the state reports to it. All is optional.
struct sync_options {
  /// Called in each commit. If it returns true on any member, that commit throws `roster_change` on all of them.
  std::function<bool()> change_pending;

  // As in `job_history`.
  bool must_resume = false;
  bool may_be_behind = false;
  std::uint64_t run = 0;

  /// This member is in the group only to give its shards to the others.
  bool hands_over = false;

  /// Called once this member knows that all have reached a commit.
  std::function<void(std::uint64_t commits, bool changed)> on_commit;
  /// Takes `checkpoint_resumed`, `checkpoint_failed` and `shards_lost`. Without it, the last two are printed.
  std::function<void(event)> on_event;
  /// Told of a mistake before it is thrown, because the program is known to swallow exceptions.
  std::function<void(const error&)> on_mistake;
};

}  // namespace gangway::detail
