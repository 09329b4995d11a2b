#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <gangway/graph/detail/cut/cut_plan.hpp>
#include <gangway/graph/detail/io/double_buffer.hpp>

namespace gangway::detail {

/// One member's work in a cut: it reads items, looks up the ends of their edges, and counts. Within a chunk, it
/// allocates nothing once its batches have grown.
///
/// With the table on this host, each few thousand edges are looked up while they are still in the cache. Otherwise a
/// batch is large enough to be worth its messages, and travels while the next is read.
class edge_counter {
 public:
  using lookup = std::function<void(std::span<const std::int64_t> ids, std::span<std::uint32_t> partitions)>;
  using observer = std::function<void(std::span<const std::int64_t> ids, std::span<const std::uint32_t> partitions)>;

  /// `plan` must outlive the counter. `observe`, if any, sees each batch after its lookup.
  edge_counter(const cut_plan& plan, lookup look_up, bool table_is_local, observer observe = nullptr)
      : plan_{plan}, look_up_{std::move(look_up)}, observe_{std::move(observe)}, tally_{plan.empty_tally()} {
    if (!table_is_local) relay_.emplace([this](batch& full) { count_batch(full); });
  }

  void count(std::size_t item) {
    const auto pass_on = [&] {
      filling_.item = item;
      relay_ ? relay_->pass(filling_) : count_batch(filling_);
    };
    plan_.read(item, open_, filling_.ends, [&] {
      if (!relay_ || filling_.ends.size() >= ids_to_send) pass_on();
    });
    if (!filling_.ends.empty()) pass_on();
  }

  /// Waits until the tally holds all that `count` was given.
  void finish() {
    if (relay_) relay_->finish();
  }

  cut_tally& tally() { return tally_; }

 private:
  static constexpr std::size_t ids_to_send = 1 << 18;

  struct batch {
    std::size_t item = 0;
    std::vector<std::int64_t> ends;
  };

  void count_batch(batch& full) {
    if (partitions_.size() < full.ends.size()) partitions_.resize(full.ends.size());
    const auto partitions = std::span{partitions_}.first(full.ends.size());
    look_up_(full.ends, partitions);
    plan_.count(full.item, partitions, tally_);
    if (observe_) observe_(full.ends, partitions);
    full.ends.clear();
  }

  const cut_plan& plan_;
  lookup look_up_;
  observer observe_;
  cut_tally tally_;
  cut_plan::open_chunk open_;
  batch filling_;
  std::vector<std::uint32_t> partitions_;
  std::optional<relay<batch>> relay_;  ///< Last, so that its thread ends before what it uses.
};

}  // namespace gangway::detail
