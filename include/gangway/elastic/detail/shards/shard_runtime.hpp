#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/shards/shard_files.hpp>
#include <gangway/elastic/detail/shards/shard_plan.hpp>
#include <gangway/elastic/detail/shards/shard_transfer.hpp>
#include <gangway/elastic/detail/state/sync_machine.hpp>

namespace gangway::detail {

/// Performs the steps of `commit_machine` and `sync_machine` that concern shards, on a real group.
class shard_runtime {
 public:
  /// `publish` is empty if the state has no checkpoint folder.
  explicit shard_runtime(shard_store::publisher publish) : publish_{std::move(publish)} {}
  shard_runtime(const shard_runtime&) = delete;
  shard_runtime& operator=(const shard_runtime&) = delete;
  ~shard_runtime() { set_group(nullptr); }

  const std::shared_ptr<shard_store>& store() const { return store_; }

  /// Describes the shards, for checkpoints. The number of copies is no part of it.
  std::string layout() const;

  void set_group(process_group* group);

  // In a commit.

  void stage(process_group& group, const commit_id& commit);
  void adopt(const commit_id& commit) { store_->adopt(commit, publish_); }

  // In a sync. The first two return the shards that no member has.

  std::vector<int> count(process_group& group, const replica& self, const commit_id& newest, bool hands_over);
  std::vector<int> find(process_group& group, shard_files files);
  void move(process_group& group, shard_origin origin);
  void release(const process_group& group);

  /// Whether the last sync was only to take the shards of members that go.
  bool is_hand_over() const { return plan_ && plan_->is_hand_over(); }

  /// Whether a host has gone before or in the last sync. Its folder may have gone with it.
  bool has_lost_host() const { return has_lost_host_; }

 private:
  shard_map gather(process_group& group);
  void make_image(int shard, shard_origin origin, shard_image& image);

  std::shared_ptr<shard_store> store_ = std::make_shared<shard_store>();
  shard_store::publisher publish_;
  shard_report report_;
  std::optional<shard_plan> plan_;
  shard_map in_memory_, on_disk_;
  shard_files files_;
  shard_transfer changes_;
  std::set<std::string> hosts_;
  bool has_lost_host_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/shards/shard_runtime.ipp>
#endif
