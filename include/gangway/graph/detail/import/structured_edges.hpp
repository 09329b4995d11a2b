// Graphs with structure. A node's edges follow from the seed and its number alone, so any size needs little memory.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <gangway/graph/detail/import/splitmix64.hpp>

namespace gangway::detail {

/// A pseudo-random permutation of the numbers below `count`: a Feistel network, repeated until it lands in that range.
class id_permutation {
 public:
  id_permutation(std::uint64_t count, std::uint64_t seed)
      : count_{count}, seed_{splitmix64(seed)}, half_bits_{(static_cast<int>(std::bit_width(count - 1)) + 1) / 2} {}

  std::uint64_t operator()(std::uint64_t number) const {
    const std::uint64_t mask = (std::uint64_t{1} << half_bits_) - 1;
    do {
      std::uint64_t high = number >> half_bits_, low = number & mask;
      for (std::uint64_t round = 0; round < 4; ++round) {
        high = std::exchange(low, high ^ (splitmix64(seed_ + 4 * low + round) & mask));
      }
      number = high << half_bits_ | low;
    } while (number >= count_);
    return number;
  }

 private:
  std::uint64_t count_, seed_;
  int half_bits_;
};

/// Random points in a square, each joined to its nearest neighbors above it, so that hardly any edge comes twice. The
/// square is a grid of cells that hold equally many points.
class geometric_edges {
 public:
  geometric_edges(std::uint64_t nodes, std::uint64_t edges, std::uint64_t seed)
      : nodes_{nodes},
        seed_{splitmix64(seed + 1)},
        per_cell_{std::clamp<std::uint64_t>(edges / nodes + 1, 4, 1024)},
        columns_{std::max<std::uint64_t>(1, square_root(nodes / per_cell_))} {}

  /// The other end of a node's edge `number`. Ask for a node's edges in order.
  std::uint64_t destination(std::uint64_t node, std::uint64_t number) {
    if (number == 0) find_neighbors(node);
    if (neighbors_.empty()) return node;
    const auto next = neighbors_.begin() + static_cast<std::ptrdiff_t>(number % neighbors_.size());
    if (number < neighbors_.size()) std::iter_swap(next, std::min_element(next, neighbors_.end()));
    return next->second;
  }

 private:
  static constexpr std::int64_t cell_side = 1 << 16;

  struct point {
    std::uint64_t node;
    std::int64_t x, y;
  };

  static std::uint64_t square_root(std::uint64_t number) {
    return static_cast<std::uint64_t>(std::sqrt(static_cast<double>(number)));
  }

  point point_of(std::uint64_t node) const {
    const std::uint64_t cell = node / per_cell_, bits = splitmix64(seed_ + node);
    return {node, static_cast<std::int64_t>(cell % columns_ * cell_side + bits % cell_side),
            static_cast<std::int64_t>(cell / columns_ * cell_side + (bits >> 32) % cell_side)};
  }

  void load_cells_around(std::uint64_t cell) {
    cell_ = cell;
    nearby_.clear();
    const std::uint64_t row = cell / columns_, column = cell % columns_;
    for (std::uint64_t y = std::max<std::uint64_t>(row, 1) - 1; y <= row + 1; ++y) {
      const std::uint64_t first = (y * columns_ + std::max<std::uint64_t>(column, 1) - 1) * per_cell_;
      const std::uint64_t end = std::min(nodes_, (y * columns_ + std::min(column + 2, columns_)) * per_cell_);
      for (std::uint64_t node = first; node < end; ++node) nearby_.push_back(point_of(node));
    }
  }

  /// Those below come last, for the nodes at the top of the square.
  void find_neighbors(std::uint64_t node) {
    if (node / per_cell_ != cell_) load_cells_around(node / per_cell_);
    const point own = point_of(node);
    neighbors_.clear();
    for (const point& other : nearby_) {
      const std::int64_t dx = other.x - own.x, dy = other.y - own.y;
      const std::int64_t penalty = dy > 0 ? 0 : 16 * cell_side * cell_side;
      if (other.node != node) neighbors_.emplace_back(dx * dx + dy * dy + penalty, other.node);
    }
  }

  std::uint64_t nodes_, seed_, per_cell_, columns_;
  std::uint64_t cell_ = UINT64_MAX;
  std::vector<point> nearby_;
  std::vector<std::pair<std::int64_t, std::uint64_t>> neighbors_;
};

/// Communities of 128 to 16,384 nodes, with equally many nodes in those of each size. Four edges in five stay in their
/// community. Within it and outside, a few nodes are chosen far more often than the rest.
class community_edges {
 public:
  community_edges(std::uint64_t nodes, std::uint64_t seed)
      : nodes_{nodes},
        seed_{splitmix64(seed + 2)},
        by_popularity_{nodes, seed + 3},
        sizes_{std::clamp<std::uint64_t>(std::bit_width(nodes / 128 / 256), 1, 8)} {}

  std::uint64_t destination(std::uint64_t node, std::uint64_t number) const {
    const std::uint64_t bits = splitmix64(splitmix64(seed_ + node) + number);
    const std::uint64_t span = smallest << (sizes_ - 1), size = smallest << (node / span % sizes_);
    const std::uint64_t first = node / size * size, members = std::min(size, nodes_ - first);
    const std::uint64_t chosen = bits % 5 == 0 ? by_popularity_(skewed(nodes_, bits)) : first + skewed(members, bits);
    return chosen == node ? (node + 1) % nodes_ : chosen;
  }

 private:
  static constexpr std::uint64_t smallest = 128;

  /// `limit` times the square of a uniform fraction, which gives degrees a power law with the exponent 3.
  static std::uint64_t skewed(std::uint64_t limit, std::uint64_t bits) {
    return scale_to_range(limit, scale_to_range(bits, bits));
  }

  std::uint64_t nodes_, seed_;
  id_permutation by_popularity_;
  std::uint64_t sizes_;  ///< How many sizes of community there are.
};

}  // namespace gangway::detail
