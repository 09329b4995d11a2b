#pragma once

#include <memory>
#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/shards/shard_values.hpp>
#include <gangway/elastic/shard_options.hpp>

namespace gangway {
namespace detail {
class shard_store;
class state_runtime;

/// Throws `errc::invalid_argument` for options that can never work.
shard_options validated(shard_options options);
}  // namespace detail

/// What `sharded_state` and `sharded_table` have in common: who owns which shard. That changes only at a sync of the
/// state to which they are attached. Not thread-safe.
class sharded_base {
 public:
  sharded_base(const sharded_base&) = delete;
  sharded_base& operator=(const sharded_base&) = delete;

  int shards() const { return values_->options.shards; }

  /// This member's shards, in ascending order.
  std::span<const int> owned() const { return values_->owned; }

  /// The rank that owns a shard.
  int owner(int shard) const;

 protected:
  explicit sharded_base(std::shared_ptr<detail::shard_values> values) : values_{std::move(values)} {}
  ~sharded_base() = default;

  detail::shard_values& values() const { return *values_; }

  /// Throws if this has not been attached to a state.
  detail::shard_store& store() const;

  /// The store's number for shard 0.
  int first_shard() const { return first_shard_; }

  /// Keeps what a rollback of the shard needs, unless that has been done since the last commit.
  void begin_change(int shard);

  [[noreturn]] void fail_not_owned(int shard) const;

 private:
  friend detail::state_runtime;

  /// Shared with the store, which may be writing a checkpoint after this object has gone.
  std::shared_ptr<detail::shard_values> values_;
  std::shared_ptr<detail::shard_store> store_;
  int first_shard_ = 0;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/sharded_base.ipp>
#endif
