#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/shards/held_shard.hpp>
#include <gangway/elastic/detail/shards/shard_map.hpp>
#include <gangway/elastic/detail/state/replica.hpp>

namespace gangway::detail {

class shard_snapshot;

/// All the shards that one member holds, as of its agreed commit. It does no I/O. The shards of several sharded states
/// are numbered on from one to the next.
///
/// Only the program's thread changes the store, and does so under its lock. Other threads read it through snapshots.
class shard_store : public std::enable_shared_from_this<shard_store> {
 public:
  /// Takes a snapshot in place of the one before, which then costs nothing unless somebody else still has it.
  using publisher = std::function<void(std::shared_ptr<const shard_snapshot>)>;

  /// Returns the number of the first of these shards.
  int add(std::shared_ptr<shard_values> values);

  const std::vector<std::shared_ptr<shard_values>>& states() const { return states_; }
  int size() const { return static_cast<int>(shards_.size()); }
  held_shard& operator[](int shard) { return shards_[shard]; }
  const std::vector<int>& held() const { return *held_; }

  /// For the program's own changes. Throws while a commit that has failed may yet count, since they would be part of
  /// it.
  [[nodiscard]] std::unique_lock<std::mutex> lock_to_change();

  // In a commit.

  /// The owner's change is in the shard's `incoming`.
  void on_change_received(int shard);

  /// Every change to the shards here has been received.
  void stage(const commit_id& commit, const publisher& publish);
  bool is_staged() const { return static_cast<bool>(staged_); }
  bool has_staged(const commit_id& commit) const;
  bool is_changed() const;

  /// The agreed commit is now this one. If it is not the staged one, the shards are of another, and are dropped.
  void adopt(const commit_id& commit, const publisher& publish);

  /// Undoes the changes, unless they are staged: only the next sync can tell whether those count.
  void restore();

  // In a sync, once it is known which commit counts.

  void roll_back();

  /// The shard's image is in its `incoming`.
  void on_shard_received(int shard);

  /// Call it even if the moves have failed: a shard that has arrived may be the last copy.
  void on_moves_ended(const publisher& publish);

  /// Owns, keeps or drops each shard as the map says. Call it once all members hold theirs.
  void follow(const shard_map& map, int rank, const publisher& publish);

 private:
  friend shard_snapshot;

  void keep_only(const std::function<bool(int)>& is_kept, const publisher& publish);
  void list_owned();

  /// Publishes a snapshot of what the store is about to be, and returns the earlier ones that are still in use.
  std::vector<std::shared_ptr<shard_snapshot>> replace_snapshot(const publisher& publish);

  std::mutex mutex_;
  std::vector<std::shared_ptr<shard_values>> states_;
  std::vector<held_shard> shards_;
  std::shared_ptr<std::vector<int>> held_ = std::make_shared<std::vector<int>>();  ///< Ascending. Snapshots share it.
  std::uint64_t adoptions_ = 0;
  commit_id staged_;
  std::vector<std::weak_ptr<shard_snapshot>> snapshots_;
};

/// A member's shards as of one commit, for any thread to read while the job goes on. It copies nothing until a later
/// commit replaces it: then the old image of an object, and the old records of a table.
class shard_snapshot {
 public:
  explicit shard_snapshot(std::shared_ptr<shard_store> store)
      : store_{std::move(store)}, held_{store_->held_}, adoptions_{store_->adoptions_} {}

  /// The number of shards in the whole job.
  int total() const { return store_->size(); }

  const std::vector<int>& held() const { return *held_; }
  std::vector<int> owned() const;

  void read(int shard, shard_image& into) const;

  /// The next commit, if it is staged. It counts if another member has adopted it.
  commit_id staged() const;

  /// Returns false if that commit is no longer staged.
  bool read_staged(const commit_id& commit, int shard, shard_image& into) const;

 private:
  friend shard_store;

  struct kept_shard {
    std::optional<shard_image> image;
    std::vector<held_shard::undo_patch> undos;  ///< The oldest first.
    std::size_t undo_bytes = 0;
  };

  /// Call it before the shard is dropped, or its change is adopted.
  void keep(int shard, bool is_dropped);

  void read_locked(int shard, shard_image& into) const;

  std::shared_ptr<shard_store> store_;
  std::shared_ptr<const std::vector<int>> held_;
  std::uint64_t adoptions_;
  std::map<int, kept_shard> kept_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/shards/shard_store.ipp>
#endif
