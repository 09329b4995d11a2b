#pragma once

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/shards/shard_store.hpp>

namespace gangway::detail {

GANGWAY_INLINE int shard_store::add(std::shared_ptr<shard_values> values) {
  const int first = size();
  for (int number = 0; number < values->options.shards; ++number) shards_.emplace_back(*values, number);
  states_.push_back(std::move(values));
  return first;
}

GANGWAY_INLINE std::unique_lock<std::mutex> shard_store::lock_to_change() {
  if (staged_) fail(errc::revoked, "cannot change a shard, because the group has failed in commit {}", staged_.number);
  return std::unique_lock{mutex_};
}

GANGWAY_INLINE void shard_store::on_change_received(int shard) {
  const std::lock_guard lock{mutex_};
  shards_[shard].on_change_received();
}

GANGWAY_INLINE void shard_store::stage(const commit_id& commit, const publisher& publish) {
  const std::lock_guard lock{mutex_};
  staged_ = commit;
  replace_snapshot(publish);
}

GANGWAY_INLINE bool shard_store::has_staged(const commit_id& commit) const {
  // The hash is that of the replicated value, which `take_rank_0` may replace.
  return staged_ && staged_.epoch == commit.epoch && staged_.number == commit.number;
}

GANGWAY_INLINE bool shard_store::is_changed() const {
  return std::ranges::any_of(*held_, [&](int shard) { return shards_[shard].is_changed(); });
}

GANGWAY_INLINE void shard_store::adopt(const commit_id& commit, const publisher& publish) {
  const std::lock_guard lock{mutex_};
  const bool is_staged = has_staged(commit);
  staged_ = {};
  ++adoptions_;
  if (!is_staged) return keep_only([](int /*shard*/) { return false; }, publish);
  const auto readers = replace_snapshot(publish);
  for (const int shard : *held_) {
    for (const auto& reader : readers) {
      if (shards_[shard].is_changed()) reader->keep(shard, false);
    }
    shards_[shard].adopt();
  }
}

GANGWAY_INLINE void shard_store::restore() {
  if (!staged_) roll_back();
}

GANGWAY_INLINE void shard_store::roll_back() {
  const std::lock_guard lock{mutex_};
  staged_ = {};
  for (held_shard& shard : shards_) shard.roll_back();
}

GANGWAY_INLINE void shard_store::on_shard_received(int shard) {
  const std::lock_guard lock{mutex_};
  shards_[shard].set_role(shard_role::copy);
}

GANGWAY_INLINE void shard_store::follow(const shard_map& map, int rank, const publisher& publish) {
  const std::lock_guard lock{mutex_};
  keep_only([&](int shard) { return map[shard].contains(rank); }, publish);
  for (const int shard : *held_)
    shards_[shard].set_role(map[shard].owner == rank ? shard_role::owner : shard_role::copy);
  for (const auto& values : states_) values->owners.clear();
  for (int shard = 0; shard < size(); ++shard) shards_[shard].values().owners.push_back(map[shard].owner);
  list_owned();
}

GANGWAY_INLINE void shard_store::on_moves_ended(const publisher& publish) {
  const std::lock_guard lock{mutex_};
  keep_only([](int /*shard*/) { return true; }, publish);
}

GANGWAY_INLINE void shard_store::keep_only(const std::function<bool(int)>& is_kept, const publisher& publish) {
  std::vector<int> dropped;
  held_ = std::make_shared<std::vector<int>>();
  for (int shard = 0; shard < size(); ++shard) {
    if (shards_[shard].role() != shard_role::none) (is_kept(shard) ? *held_ : dropped).push_back(shard);
  }
  const auto readers = replace_snapshot(publish);
  for (const int shard : dropped) {
    for (const auto& reader : readers) reader->keep(shard, true);
    shards_[shard].set_role(shard_role::none);
  }
  list_owned();
}

GANGWAY_INLINE void shard_store::list_owned() {
  for (const auto& values : states_) values->owned.clear();
  for (const held_shard& shard : shards_) {
    if (shard.role() == shard_role::owner) shard.values().owned.push_back(shard.number());
  }
}

GANGWAY_INLINE std::vector<std::shared_ptr<shard_snapshot>> shard_store::replace_snapshot(const publisher& publish) {
  if (!publish) return {};
  const auto next = std::make_shared<shard_snapshot>(shared_from_this());
  publish(next);
  std::vector<std::shared_ptr<shard_snapshot>> readers;
  for (const auto& each : snapshots_) {
    if (auto reader = each.lock()) readers.push_back(std::move(reader));
  }
  snapshots_.assign(readers.begin(), readers.end());
  snapshots_.emplace_back(next);
  return readers;
}

GANGWAY_INLINE std::vector<int> shard_snapshot::owned() const {
  const std::lock_guard lock{store_->mutex_};
  std::vector<int> found;
  std::ranges::copy_if(*held_, std::back_inserter(found),
                       [&](int shard) { return store_->shards_[shard].role() == shard_role::owner; });
  return found;
}

GANGWAY_INLINE void shard_snapshot::read(int shard, shard_image& into) const {
  const std::lock_guard lock{store_->mutex_};
  read_locked(shard, into);
}

GANGWAY_INLINE void shard_snapshot::read_locked(int shard, shard_image& into) const {
  const held_shard& now = store_->shards_[shard];
  const auto found = kept_.find(shard);
  if (found != kept_.end() && found->second.image) {
    into = *found->second.image;
    return;
  }
  now.read_committed(into);
  if (found == kept_.end()) return;
  const auto& undos = found->second.undos;
  for (const auto& undo : undos | std::views::reverse) now.apply_undo(undo, into);
}

GANGWAY_INLINE void shard_snapshot::keep(int shard, bool is_dropped) {
  if (!std::ranges::binary_search(*held_, shard)) return;
  const held_shard& now = store_->shards_[shard];
  kept_shard& kept = kept_[shard];
  if (kept.image) return;
  if (is_dropped || now.values().record_bytes == 0 || kept.undo_bytes > now.records().size()) {
    shard_image whole;
    read_locked(shard, whole);
    kept = {std::move(whole)};
  } else {
    kept.undo_bytes += sizeof(held_shard::undo_patch) + kept.undos.emplace_back(now.make_undo()).patch.size();
  }
}

GANGWAY_INLINE commit_id shard_snapshot::staged() const {
  const std::lock_guard lock{store_->mutex_};
  return held_ == store_->held_ && adoptions_ == store_->adoptions_ ? store_->staged_ : commit_id{};
}

GANGWAY_INLINE bool shard_snapshot::read_staged(const commit_id& commit, int shard, shard_image& into) const {
  const std::lock_guard lock{store_->mutex_};
  if (!store_->has_staged(commit)) return false;
  store_->shards_[shard].read_changed(into);
  return true;
}

}  // namespace gangway::detail
