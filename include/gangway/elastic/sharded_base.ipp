#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/shards/shard_store.hpp>
#include <gangway/elastic/sharded_base.hpp>

namespace gangway {

GANGWAY_INLINE shard_options detail::validated(shard_options options) {
  constexpr int most_shards = 1 << 16, most_copies = 15;
  if (options.shards < 1 || options.shards > most_shards)
    fail(errc::invalid_argument, "shard_options::shards must be from 1 to {}, not {}", most_shards, options.shards);
  if (options.copies < 0 || options.copies > most_copies)
    fail(errc::invalid_argument, "shard_options::copies must be from 0 to {}, not {}", most_copies, options.copies);
  return options;
}

GANGWAY_INLINE int sharded_base::owner(int shard) const {
  if (shard < 0 || shard >= shards())
    detail::fail(errc::out_of_range, "there is no shard {}: the shards are 0 to {}", shard, shards() - 1);
  if (values_->owners.empty()) {
    detail::fail(errc::invalid_argument,
                 "the shards have no owners yet; use them inside worker.elastic(state, sharded, work), or after "
                 "state.attach(sharded) and state.sync(group)");
  }
  return values_->owners[shard];
}

GANGWAY_INLINE detail::shard_store& sharded_base::store() const {
  if (!store_) fail_not_owned(0);
  return *store_;
}

GANGWAY_INLINE void sharded_base::begin_change(int shard) {
  detail::held_shard& held = (*store_)[first_shard_ + shard];
  if (held.is_changed() && !store_->is_staged()) return;
  const auto lock = store_->lock_to_change();
  held.begin_change();
}

GANGWAY_INLINE void sharded_base::fail_not_owned(int shard) const {
  detail::fail(errc::invalid_argument, "shard {} belongs to rank {}; a member can use only the shards in owned()",
               shard, owner(shard));
}

}  // namespace gangway
