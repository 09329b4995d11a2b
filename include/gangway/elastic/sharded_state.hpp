#pragma once

#include <functional>
#include <memory>
#include <utility>

#include <gangway/elastic/detail/shards/shard_objects.hpp>
#include <gangway/elastic/sharded_base.hpp>
#include <gangway/elastic/state.hpp>

namespace gangway {

/// State that is too big to replicate: a fixed number of values of type T, each owned by one member and copied to
/// others. It commits, rolls back and is checkpointed as one whole with the `state` to which it is attached.
///
///     gangway::state<progress> done{{}, {.folder = "saved"}};
///     gangway::sharded_state<counts> table{{.shards = 256}};
///     worker.elastic(done, table, [&](gangway::process_group& group) {
///       while (!done->items.done()) {
///         for (const int shard : table.owned()) update(table.modify(shard));
///         done.commit();
///       }
///     });
///
/// T is any type that `state_writer` takes and that has a default constructor. Its `save` hooks may run on another
/// thread, while the program reads the value.
template <class T>
class sharded_state final : public sharded_base {
 public:
  /// `initial` makes each shard of a new job, on its first owner. Without it they start as `T{}`.
  explicit sharded_state(shard_options options = {}, std::function<T(int shard)> initial = {})
      : sharded_base{std::make_shared<objects>(detail::validated(options), std::move(initial))} {}

  /// Throws unless this member owns the shard. The reference is valid until the next regrouping.
  const T& get(int shard) const { return object(shard); }

  /// Like `get`, but the next commit sends the whole shard to its copies. Use the reference only until that commit.
  T& modify(int shard) {
    T& found = object(shard);
    begin_change(shard);
    return found;
  }

 private:
  using objects = detail::shard_objects<T>;

  T& object(int shard) const {
    T* const found = static_cast<objects&>(values()).find(shard);
    if (found == nullptr) fail_not_owned(shard);
    return *found;
  }
};

}  // namespace gangway
