#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <gangway/graph/detail/distributed/node_split.hpp>
#include <gangway/graph/detail/distributed/outbox.hpp>
#include <gangway/graph/detail/io/huge_pages.hpp>

namespace gangway::detail {

/// The members that keep a copy of a node's value. Ranks that are equal modulo 32 share a bit, so a member may be sent
/// a value that it has no use for.
using reader_set = std::uint32_t;

inline reader_set reader_bit(std::size_t rank) { return reader_set{1} << rank % 32; }

/// A new value for the copies of a node.
template <class T>
struct node_update {
  node_id node;
  T value;
};

/// The nodes that one member knows, by local number: first those that it owns, and then its ghosts, which are the
/// other members' nodes that it refers to. Both are in the order of their global IDs.
class halo {
 public:
  /// Collective. Replaces the global IDs in `references` with local numbers.
  halo(process_group& group, node_split split, std::span<node_id> references)
      : group_{&group},
        split_{std::move(split)},
        first_{split_.firsts[group.rank()]},
        owned_{split_.count(group.rank())},
        readers_{large_vector<reader_set>(owned_)} {
    number_nodes(group.size() > 1 ? references : std::span<node_id>{});
    const auto ghosts = std::span{ids_}.subspan(owned_);
    for (int rank = 0; rank < group.size(); ++rank) {
      ghost_counts_.push_back(std::ranges::lower_bound(ghosts, split_.firsts[rank + 1]) -
                              std::ranges::lower_bound(ghosts, split_.firsts[rank]));
    }
    group.all_to_all_uneven(ghosts, ghost_counts_, copied_);
    for (std::size_t rank = 0; rank < copied_.size(); ++rank) {
      for (node_id& node : copied_[rank]) readers_[node -= first_] |= reader_bit(rank);
    }
  }

  process_group& group() const { return *group_; }
  const node_split& split() const { return split_; }
  node_id first() const { return first_; }
  node_id owned() const { return owned_; }
  node_id known() const { return static_cast<node_id>(ids_.size()); }
  const std::vector<node_id>& ids() const { return ids_; }
  const std::vector<reader_set>& readers() const { return readers_; }

  /// The local number of a global ID, or `no_node`.
  node_id find(node_id id) const {
    if (id - first_ < owned_) return id - first_;
    return (words_[id / 32].known >> id % 32 & 1) != 0 ? number_of(id) : no_node;
  }

  /// Collective. `values` has an entry for each known node. Those of the ghosts become their owners'.
  template <class T>
  void exchange(std::span<T> values) const {
    exchange([&](node_id node) { return values[node]; }, [&](node_id ghost, const T& value) { values[ghost] = value; });
  }

  /// The same through `get(owned node)` and `set(ghost, value)`.
  template <class Get, class Set>
  void exchange(Get get, Set set) const {
    using value = std::invoke_result_t<Get, node_id>;
    const std::size_t batches = batches_for(copied_.values.size());
    std::vector<value> outgoing;
    std::vector<std::size_t> counts(copied_.size());
    ragged<value> incoming;
    for (std::size_t batch = 0; batch < batches; ++batch) {
      outgoing.clear();
      for (std::size_t rank = 0; rank < counts.size(); ++rank) {
        const auto nodes = slice(copied_[rank], batch, batches);
        counts[rank] = nodes.size();
        std::ranges::transform(nodes, std::back_inserter(outgoing), get);
      }
      group_->all_to_all_uneven(outgoing, counts, incoming);
      std::size_t first_ghost = owned_;
      for (std::size_t rank = 0; rank < counts.size(); first_ghost += ghost_counts_[rank++]) {
        auto ghost = static_cast<node_id>(first_ghost + ghost_counts_[rank] * batch / batches);
        for (const value& each : incoming[rank]) set(ghost++, each);
      }
    }
  }

  /// Collective. Combines the value of each owned node with those of its ghosts on other members.
  template <class T, class Combine>
  void reduce_to_owners(std::span<T> values, Combine combine) const {
    ragged<T> incoming;
    group_->all_to_all_uneven(values.subspan(owned_), ghost_counts_, incoming);
    for (std::size_t at = 0; at < incoming.values.size(); ++at) {
      values[copied_.values[at]] = combine(values[copied_.values[at]], incoming.values[at]);
    }
  }

  /// Collective. Appends the ghosts' values to those of the owned nodes.
  template <class T>
  std::vector<T> with_ghosts(std::vector<T> owned_values) const {
    auto values = large_vector<T>(known());
    std::ranges::copy(std::exchange(owned_values, {}), values.begin());
    exchange(std::span{values});
    return values;
  }

  /// Collective. Like `exchange`, for few nodes: sends new values of owned nodes, and returns those of ghosts.
  template <class T>
  std::vector<node_update<T>> publish(const std::vector<node_update<T>>& changes) const {
    std::vector<node_update<T>> of_ghosts;
    send_updates<T>(changes, readers_, std::identity{}, [&](const node_update<T>& update) {
      if (const node_id ghost = find(update.node); ghost != no_node) of_ghosts.push_back({ghost, update.value});
    });
    return of_ghosts;
  }

  /// Collective. Sends `update_of(item)`, which is of an owned node, to that node's `readers`. They `take` it with the
  /// node's global ID.
  template <class T, class Item, class UpdateOf, class Take>
  void send_updates(const std::vector<Item>& items, const std::vector<reader_set>& readers, UpdateOf update_of,
                    Take take) const {
    outbox<node_update<T>> out{*group_};
    const std::size_t batches = batches_for(items.size());
    for (std::size_t batch = 0; batch < batches; ++batch) {
      for (const Item& item : slice(std::span{items}, batch, batches)) {
        const node_update<T> update = update_of(item);
        for (reader_set left = readers[update.node]; left != 0; left &= left - 1) {
          for (int rank = std::countr_zero(left); rank < group_->size(); rank += 32) {
            if (rank != group_->rank()) out.add(rank, {first_ + update.node, update.value});
          }
        }
      }
      out.deliver([&](std::span<const node_update<T>> arrived) { std::ranges::for_each(arrived, take); });
    }
  }

 private:
  /// Collective. Many values travel in batches, so that the buffers are small and stay in the cache.
  std::size_t batches_for(std::size_t own_values) const {
    const bool is_small = split_.nodes() < 1 << 19;  // One batch is enough, so no allreduce is needed.
    return is_small ? 1 : 1 + (reduced(*group_, own_values, max) >> 16);
  }

  template <class T>
  static std::span<T> slice(std::span<T> all, std::size_t batch, std::size_t batches) {
    const std::size_t first = all.size() * batch / batches;
    return all.subspan(first, all.size() * (batch + 1) / batches - first);
  }

  /// Describes 32 consecutive global IDs. The known ones have consecutive numbers, apart from owned ones.
  struct word {
    std::uint32_t known = 0;
    node_id first_number = 0;
  };

  /// For the baseline x86-64, g++ makes `std::popcount` a call into its runtime library.
  static node_id count_bits(std::uint32_t bits) {
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
  }

  node_id number_of(node_id id) const {
    const word& at = words_[id / 32];
    return at.first_number + count_bits(at.known & ((1U << id % 32) - 1));
  }

  void number_nodes(std::span<node_id> references) {
    words_ = large_vector<word>(split_.nodes() / 32 + 1);
    for (const node_id id : references) words_[id / 32].known |= std::uint32_t{id - first_ >= owned_} << id % 32;
    std::size_t count = owned_;
    for (const word& each : words_) count += count_bits(each.known);
    ids_ = large_room<node_id>(count);
    for (node_id node = 0; node < owned_; ++node) ids_.push_back(first_ + node);
    for (std::size_t at = 0; at < words_.size(); ++at) {
      words_[at].first_number = known();
      for (auto bits = words_[at].known; bits != 0; bits &= bits - 1) {
        ids_.push_back(static_cast<node_id>(32 * at + std::countr_zero(bits)));
      }
    }
    for (node_id& id : references) {
      const node_id as_ghost = number_of(id), as_owned = id - first_;
      id = as_owned < owned_ ? as_owned : as_ghost;
    }
  }

  process_group* group_;
  node_split split_;
  node_id first_;
  node_id owned_;
  std::vector<node_id> ids_;
  std::vector<reader_set> readers_;
  std::vector<word> words_;
  std::vector<std::size_t> ghost_counts_;  ///< By owner.
  ragged<node_id> copied_;                 ///< For each rank, the owned nodes that are its ghosts.
};

/// Collective. Replaces each global ID in `ids` with that node's value. `owned_values` are those of this member's
/// nodes.
inline void replace_with_values(process_group& group, const node_split& split, std::vector<node_id> owned_values,
                                std::span<node_id> ids) {
  const auto values = halo{group, split, ids}.with_ghosts(std::move(owned_values));
  for (node_id& id : ids) id = values[id];
}

}  // namespace gangway::detail
