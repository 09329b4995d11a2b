#pragma once

#include <span>
#include <utility>
#include <vector>

#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// Collects values for each rank, and delivers them in one all-to-all.
template <class T>
class outbox {
 public:
  explicit outbox(process_group& group) : group_{&group}, lists_(group.size()) {}

  /// Makes room for about `count` values to all ranks together.
  void reserve(std::size_t count) {
    for (auto& list : lists_) list.reserve(count / lists_.size() + count / lists_.size() / 8);
  }

  void add(int rank, const T& value) { lists_[rank].push_back(value); }

  /// Collective. Returns what each rank has added for this one, in order, and empties the outbox.
  ragged<T> exchange() {
    ragged<T> incoming;
    group_->all_to_all_uneven(lists_, incoming);
    for (auto& list : lists_) list.clear();
    return incoming;
  }

  /// The same, in no fixed order. That spares this member's own values the copying.
  std::vector<T> deliver() {
    std::vector<T> all = std::exchange(lists_[group_->rank()], {});
    if (lists_.size() == 1) return all;
    const ragged<T> others = exchange();
    all.insert(all.end(), others.values.begin(), others.values.end());
    return all;
  }

  /// The same in pieces, for an outbox that is filled many times: it keeps its memory.
  template <class Take>
  void deliver(Take take) {
    std::vector<T> own = std::exchange(lists_[group_->rank()], {});
    if (lists_.size() > 1) group_->all_to_all_uneven(lists_, arrived_);
    take(std::span<const T>{own});
    take(std::span<const T>{arrived_.values});
    lists_[group_->rank()] = std::move(own);
    for (auto& list : lists_) list.clear();
  }

 private:
  process_group* group_;
  std::vector<std::vector<T>> lists_;
  ragged<T> arrived_;
};

/// Collective. All members' values, in rank order.
template <class T>
std::vector<T> concatenate(process_group& group, const std::vector<T>& own) {
  ragged<T> all;
  group.allgather_uneven(own, all);
  return std::move(all.values);
}

/// Collective. The reduction of all members' values.
template <class T, class Reduction>
T reduced(process_group& group, T value, Reduction how) {
  group.allreduce(value, how);
  return value;
}

}  // namespace gangway::detail
