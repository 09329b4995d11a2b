#pragma once

#include <algorithm>
#include <exception>
#include <utility>

#include <gangway/core/detail/hash.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/elastic/detail/shards/shard_runtime.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string shard_runtime::layout() const {
  std::string text;
  for (const auto& state : store_->states())
    text += fmt::format("{}{} shards of {}", text.empty() ? "" : "; ", state->options.shards, state->signature());
  return text;
}

GANGWAY_INLINE void shard_runtime::set_group(process_group* group) {
  for (const auto& state : store_->states()) state->group = group;
}

GANGWAY_INLINE void shard_runtime::stage(process_group& group, const commit_id& commit) {
  shard_store& store = *store_;
  const auto change_of = [&](int shard, shard_image& scratch) {
    return store[shard].is_changed() ? std::optional{store[shard].outgoing_change(scratch)} : std::nullopt;
  };
  try {
    changes_.run(group, store, change_of, [&](int shard) { store.on_change_received(shard); });
  } catch (...) {
    group.revoke("it could not send the changes to its shards");  // The others are in the middle of the transfer.
    throw;
  }
  store.stage(commit, publish_);
}

GANGWAY_INLINE std::vector<int> shard_runtime::count(process_group& group, const replica& self, const commit_id& newest,
                                                     bool hands_over) {
  std::vector<std::string> hosts;
  for (const member& each : group.roster()) hosts.push_back(each.host);
  plan_.emplace(*store_, hosts);
  std::uint64_t settings = hash_bytes(bytes_of(layout()), publish_ ? 1 : 0);
  for (const auto& state : store_->states()) settings = hash_number(state->options.copies, settings);
  report_ = {static_cast<std::uint32_t>(settings), hands_over};
  report_.add_held(*store_, self, newest);
  in_memory_ = gather(group);
  return missing_shards(in_memory_);
}

GANGWAY_INLINE std::vector<int> shard_runtime::find(process_group& group, shard_files files) {
  files_ = std::move(files);
  report_.shards.clear();
  for (int shard = 0; shard < store_->size(); ++shard) {
    if (files_.contains(shard)) report_.shards.push_back(2 * shard);
  }
  on_disk_ = gather(group);
  return missing_shards(on_disk_);
}

GANGWAY_INLINE shard_map shard_runtime::gather(process_group& group) {
  ragged<std::uint32_t> all;
  group.allgather_uneven(report_.encode(), all);
  std::vector<std::span<const std::uint32_t>> reports(all.size());
  for (std::size_t rank = 0; rank < all.size(); ++rank) reports[rank] = all[rank];
  return plan_->tally(reports);
}

GANGWAY_INLINE void shard_runtime::move(process_group& group, shard_origin origin) {
  shard_store& store = *store_;
  store.roll_back();
  if (origin == shard_origin::created) in_memory_ = shard_map(store.size());
  plan_->place(std::move(origin == shard_origin::checkpoint ? on_disk_ : in_memory_));
  const auto image_of = [&](int shard, shard_image& scratch) {
    if (store[shard].role() != shard_role::none) return store[shard].image(scratch);
    make_image(shard, origin, scratch);
    return std::span<const std::byte>{scratch};
  };
  try {
    for (int shard = 0; origin != shard_origin::members && shard < store.size(); ++shard) {
      if (!plan_->map()[shard].contains(group.rank()) || !plan_->sources()[shard].contains(group.rank())) continue;
      make_image(shard, origin, store[shard].incoming());
      store.on_shard_received(shard);
    }
    shard_transfer{plan_->moves(), group.rank()}.run(group, store, image_of,
                                                     [&](int shard) { store.on_shard_received(shard); });
  } catch (...) {
    store.on_moves_ended(publish_);
    throw;
  }
  store.on_moves_ended(publish_);
}

GANGWAY_INLINE void shard_runtime::make_image(int shard, shard_origin origin, shard_image& image) {
  const held_shard& wanted = (*store_)[shard];
  if (origin == shard_origin::created) return wanted.values().create(wanted.number(), image);
  const std::uint32_t version = files_.read(shard, image);
  if (version != wanted.values().version) wanted.values().convert(image, version);
}

GANGWAY_INLINE void shard_runtime::release(const process_group& group) {
  store_->follow(plan_->map(), group.rank(), publish_);
  changes_ = {plan_->commit_routes(), group.rank()};
  files_ = {};
  std::set<std::string> hosts;
  for (int rank = 0; rank < group.size(); ++rank)
    (plan_->hands_over(rank) ? hosts_ : hosts).insert(group.roster()[rank].host);
  has_lost_host_ = !std::ranges::includes(hosts, hosts_);
  hosts_ = std::move(hosts);
}

}  // namespace gangway::detail
