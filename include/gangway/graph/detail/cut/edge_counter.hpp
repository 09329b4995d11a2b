#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <gangway/graph/detail/cut/cut_plan.hpp>
#include <gangway/graph/detail/io/double_buffer.hpp>

namespace gangway::detail {

/// The inner loop of a cut: it reads items, looks up both ends of their edges, and counts. Within a chunk it allocates
/// nothing once its batches have reached their full size.
///
/// If the partition table is on this host, every few thousand edges are looked up while they are still in the cache.
/// Otherwise batches are large enough to amortize the messages, and a second thread looks one up while the next is
/// read.
class edge_counter {
 public:
  using lookup = std::function<void(std::span<const std::int64_t> ids, std::span<std::uint32_t> partitions)>;
  using observer = std::function<void(std::span<const std::int64_t> ids, std::span<const std::uint32_t> partitions)>;

  /// `plan` must outlive the counter. `observe`, if any, sees each batch after its lookup.
  edge_counter(const cut_plan& plan, lookup look_up, bool table_is_local, observer observe = nullptr)
      : plan_{plan}, look_up_{std::move(look_up)}, observe_{std::move(observe)}, counts_{plan.zero_counts()} {
    if (!table_is_local) background_.emplace([this](batch& full) { count_batch(full); });
  }

  void count(std::size_t item) {
    const auto submit = [&] {
      filling_.item = item;
      background_ ? background_->submit(filling_) : count_batch(filling_);
    };
    plan_.read(item, open_, filling_.ends, [&] {
      if (!background_ || filling_.ends.size() >= remote_batch_ids) submit();
    });
    if (!filling_.ends.empty()) submit();
  }

  /// Waits until `counts` includes every item that `count` was given.
  void finish() {
    if (background_) background_->finish();
  }

  cut_counters& counts() { return counts_; }

 private:
  static constexpr std::size_t remote_batch_ids = 1 << 18;

  struct batch {
    std::size_t item = 0;
    std::vector<std::int64_t> ends;
  };

  void count_batch(batch& full) {
    if (partitions_.size() < full.ends.size()) partitions_.resize(full.ends.size());
    const auto partitions = std::span{partitions_}.first(full.ends.size());
    look_up_(full.ends, partitions);
    plan_.count(full.item, partitions, counts_);
    if (observe_) observe_(full.ends, partitions);
    full.ends.clear();
  }

  const cut_plan& plan_;
  lookup look_up_;
  observer observe_;
  cut_counters counts_;
  cut_plan::open_chunk open_;
  batch filling_;
  std::vector<std::uint32_t> partitions_;
  std::optional<double_buffer<batch>> background_;  ///< Declared last, so that its thread is joined first.
};

}  // namespace gangway::detail
