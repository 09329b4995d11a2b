#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <numeric>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/checkpoint_options.hpp>
#include <gangway/elastic/detail/state/state_value.hpp>
#include <gangway/elastic/detail/state/sync_options.hpp>
#include <gangway/elastic/roster_change.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {

class sharded_base;

namespace detail {
class state_runtime;
}  // namespace detail

/// The part of `state<T>` that does not depend on T: commit, rollback, sync and checkpoints. Not thread-safe.
class state_base : private detail::state_value {
 public:
  state_base(const state_base&) = delete;
  state_base& operator=(const state_base&) = delete;
  ~state_base() override;

  /// Makes a `sharded_state` or `sharded_table` part of this state's commits, rollbacks and checkpoints. All members
  /// must attach the same ones in the same order, before the first sync.
  void attach(sharded_base& shards);

  /// Collective. Saves a copy of the value, which counts only if every member reaches this call with the same value.
  /// Once this has returned on one member, every member holds the commit. If it throws, the next `sync` adopts either
  /// this commit or the one before.
  void commit();

  /// Collective. Commits, and returns once the commit is durable in every member's checkpoint folder. If it cannot be
  /// written, all members throw that error; the commit counts, and the group stays usable.
  void checkpoint();

  /// Rolls the value back to the last commit. It involves no other member.
  void restore();

  /// Collective, and the first call on each new group, which must live until the next `sync` or `detach`. Sets the
  /// value to the newest commit that any member holds, else to the newest checkpoint, else to rank 0's value.
  void sync(process_group& group);

  /// Forgets the group. The value and the commit stay.
  void detach();

  /// The number of commits so far, including those before a resumed checkpoint.
  std::uint64_t commits() const;

 protected:
  state_base();
  explicit state_base(checkpoint_options checkpoints);

  std::uint32_t version() const;

  /// For a type without a `load` hook, which cannot convert from another version.
  void require_same_version(const state_reader& in) const;

 private:
  friend detail::private_access;

  void sync(process_group& group, detail::sync_options options);
  detail::state_runtime& inner() { return *runtime_; }

  std::unique_ptr<detail::state_runtime> runtime_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/state_base.ipp>
#endif
