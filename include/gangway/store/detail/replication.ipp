#pragma once

#include <algorithm>
#include <utility>

#include <gangway/store/detail/replication.hpp>

namespace gangway::detail {

GANGWAY_INLINE store_replication::store_replication(const store_table& table, store_version inherited,
                                                    replication_options options, clock::time_point now)
    : table_{table},
      inherited_{inherited},
      options_{std::move(options)},
      alone_from_{options_.epoch > 1 ? now + first_mirror_wait : now} {
  for (const std::string_view key : table.keys()) on_changed(key);
  inherited_keys_ = head_;
  // The copy may hold changes that other hosts lack, so even what it starts with is not yet durable.
  first_missed_ = ++head_;
}

GANGWAY_INLINE void store_replication::on_changed(std::string_view key) {
  std::uint64_t& serial = serials_[std::string{key}];
  keys_by_serial_.erase(serial);
  serial = ++head_;
  keys_by_serial_.emplace(serial, key);
  if (!table_.contains(key)) erasures_.push_back(serial);
}

GANGWAY_INLINE void store_replication::on_request(mirror_id id, store_version has,
                                                  std::function<void(const store_changes&)> send) {
  const auto [found, is_new] = mirrors_.try_emplace(id);
  mirror& asking = found->second;
  if (is_new && has == inherited_ && inherited_keys_ > 0 && !has_pruned_) {
    asking.sent = inherited_keys_;
    asking.starts_over = false;
  }
  if (asking.is_in_step) asking.confirmed = asking.sent;
  asking.send = std::move(send);
}

GANGWAY_INLINE void store_replication::on_disconnected(mirror_id id) {
  const auto gone = mirrors_.extract(id);
  if (gone && gone.mapped().is_in_step) first_missed_ = std::max(first_missed_, gone.mapped().sent + 1);
}

GANGWAY_INLINE std::uint64_t store_replication::advance(clock::time_point now, bool is_awaited) {
  std::uint64_t confirmed = head_;
  bool is_alone = true;
  for (auto next = mirrors_.begin(); next != mirrors_.end();) {
    auto& [id, each] = *next++;
    if (each.send && (each.sent < head_ || !each.is_in_step)) send_to(each, now);
    if (!each.send && now - each.sent_at >= options_.mirror_timeout) {
      on_disconnected(id);
    } else if (each.is_in_step) {
      confirmed = std::min(confirmed, each.confirmed);
      is_alone = false;
    }
  }
  prune();
  const std::uint64_t needed_floor = std::min(confirmed, first_missed_);
  if (floor_ >= needed_floor) return durable_ = std::max(durable_, confirmed);
  if (is_awaited && requested_floor_ < needed_floor && (!is_alone || now >= alone_from_)) {
    options_.save_floor({options_.epoch, requested_floor_ = needed_floor});
  }
  return durable_ = std::max(durable_, std::min(confirmed, floor_));
}

GANGWAY_INLINE void store_replication::send_to(mirror& waiting, clock::time_point now) {
  const bool fills_new_table = !waiting.is_in_step && (waiting.starts_over || waiting.is_filling);
  store_changes batch{.starts_over = std::exchange(waiting.starts_over, false)};
  auto next = keys_by_serial_.upper_bound(waiting.sent);
  // Only a new table may be filled in parts. The mirror's copy must always be the store as it once was.
  for (std::size_t bytes = 0; next != keys_by_serial_.end() && (!fills_new_table || bytes < batch_bytes); ++next) {
    const store_change& added = batch.changes.emplace_back(store_change{next->second, table_.find(next->second)});
    bytes += added.key.size() + (added.value ? added.value->size() : 0);
    waiting.sent = next->first;
  }
  waiting.is_filling = next != keys_by_serial_.end();
  if (!waiting.is_filling) {
    batch.complete = head();
    waiting.sent = head_;
    waiting.is_in_step = true;
  }
  waiting.sent_at = now;
  std::exchange(waiting.send, {})(batch);
}

GANGWAY_INLINE void store_replication::prune() {
  if (erasures_.empty()) return;
  std::uint64_t sent_to_all = head_;
  for (const auto& [id, each] : mirrors_) sent_to_all = std::min(sent_to_all, each.sent);
  for (; !erasures_.empty() && erasures_.front() <= sent_to_all; erasures_.pop_front()) {
    if (const auto erased = keys_by_serial_.extract(erasures_.front())) serials_.erase(erased.mapped());
    has_pruned_ = true;
  }
}

}  // namespace gangway::detail
