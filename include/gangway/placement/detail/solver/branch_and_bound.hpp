#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include <gangway/placement/detail/solver/node_classes.hpp>

namespace gangway::detail::placing {

/// Branch and bound over every arrangement that differs in more than the names of equal bundles and equal nodes. Its
/// first is first fit, the hardest bundles first. A node is *open* once it holds part of the group.
class search {
 public:
  /// It aims for the fewest nodes or the most, and stops early at `ideal`.
  search(puzzle& task, bool wants_most, std::size_t ideal)
      : task_{task}, wants_most_{wants_most}, ideal_{ideal}, shapes_{shapes_of(task)}, sums_(task.resources.size()) {
    for (std::size_t at = 0; at < sums_.size(); ++at) sums_[at].needed = task.resources[at].total;
    for (const shape& each : shapes_) {
      for (std::size_t at = 0; at < sums_.size(); ++at) {
        for (const std::size_t node : each.nodes) {
          sums_[at].unopened += usable(node, at);
          sums_[at].roomiest = std::max(sums_[at].roomiest, usable(node, at));
        }
      }
    }
    for (std::size_t node = 0; node < task.nodes.size(); ++node) {
      if (task.held[node] == 0) continue;
      open_.push_back({node, shapes_.size() + node});
      count_open(node, 1);
    }
    line_up();
  }

  /// Leaves the best arrangement on the puzzle, if it finds any.
  bool run() {
    bool is_first_try = true;
    for (std::size_t from = 0;;) {
      const bool is_complete = path_.size() == queue_.size();
      if (is_complete && keep()) break;
      if (!is_complete && is_promising() && advance(from)) {
        from = 0;
        continue;
      }
      if (!is_complete) furthest_ = std::max(furthest_, path_.size());
      if (std::exchange(is_first_try, false)) tries_ = 0;
      if (path_.empty() || !task_.budget.spend(std::exchange(tries_, 0) + 1)) break;
      from = retreat() + 1;
    }
    while (!path_.empty()) retreat();
    for (std::size_t at = 0; at < best_.size(); ++at) task_.put(*queue_[at], best_[at]);
    return !best_.empty();
  }

  /// After a failure: the piece that no arrangement got past.
  const puzzle::piece& stumbling_block() const { return *queue_[furthest_]; }

 private:
  struct open_node {
    std::size_t node;
    std::size_t shape;
  };

  /// Where one bundle has gone.
  struct move {
    std::size_t choice;       ///< An open node's position, or their number plus the shape of a new one.
    std::size_t position;     ///< Among the open nodes.
    std::size_t first_shape;  ///< The next equal bundle opens none of an earlier shape.
    bool has_opened;
  };

  struct resource_sums {
    wide_units needed = 0, open = 0, unopened = 0;
    units roomiest = 0;
  };

  /// Those with the fewest nodes to choose from go first, and among them the largest.
  void line_up() {
    std::vector<std::ptrdiff_t> choices;
    for (const auto& accepted : task_.accepted()) choices.push_back(std::count(accepted.begin(), accepted.end(), true));
    std::vector<std::tuple<std::ptrdiff_t, double, const puzzle::piece*>> ranked;
    for (const puzzle::piece& each : task_.pieces) {
      double size = 0;
      for (std::size_t at = 0; at < sums_.size(); ++at) {
        size = std::max(size, to_amount(each.need[at]) / to_amount(sums_[at].open + sums_[at].unopened + 1));
      }
      ranked.emplace_back(choices[each.wish->selector], -size, &each);
    }
    std::ranges::sort(ranked);
    for (const auto& [nodes, size, piece] : ranked) queue_.insert(queue_.end(), piece->bundles.size(), piece);
  }

  units usable(std::size_t node, std::size_t resource) const {
    const units left = task_.free(node)[resource];
    return left < task_.resources[resource].least ? 0 : left;
  }

  void count_open(std::size_t node, int sign) {
    for (std::size_t at = 0; at < sums_.size(); ++at) sums_[at].open += sign * usable(node, at);
  }

  /// How many more nodes a better arrangement may open. Negative if it has too many already.
  std::ptrdiff_t may_open() const {
    return wants_most_ || best_.empty() ? std::ssize(task_.nodes) : best_nodes_ - 1 - std::ssize(open_);
  }

  bool is_promising() const {
    if (may_open() < 0) return false;
    if (wants_most_ && std::ssize(open_) + std::ssize(queue_) - std::ssize(path_) <= best_nodes_) return false;
    if (best_.empty() && path_.size() >= furthest_) return true;  // It goes on, to learn which bundle is left out.
    return std::ranges::all_of(sums_, [&](const resource_sums& sum) {
      return sum.needed <= sum.open + std::min(sum.unopened, wide_units{sum.roomiest} * may_open());
    });
  }

  bool is_like_the_last(std::size_t position) const {
    const open_node &last = open_[position - 1], &here = open_[position];
    return !task_.has_dealing() && last.shape == here.shape &&
           std::ranges::equal(task_.free(last.node), task_.free(here.node));
  }

  /// Makes the next bundle's first possible choice at or after `from`. Equal bundles choose in order.
  bool advance(std::size_t from) {
    const puzzle::piece& what = *queue_[path_.size()];
    const bool is_repeat = !path_.empty() && queue_[path_.size() - 1] == &what;
    const std::size_t first = is_repeat ? path_.back().position : 0;
    const std::size_t first_shape = is_repeat ? path_.back().first_shape : 0;
    const std::size_t count = open_.size();
    for (std::size_t at = std::max(from, first); at < count; ++at) {
      ++tries_;
      if (!task_.fits(what, open_[at].node) || (at > first && is_like_the_last(at))) continue;
      make({at, at, first_shape, false});
      return true;
    }
    if (may_open() == 0) return false;
    for (std::size_t at = std::max(from, count + first_shape) - count; at < shapes_.size(); ++at) {
      ++tries_;
      shape& alike = shapes_[at];
      if (alike.opened == alike.nodes.size() || !task_.fits(what, alike.nodes[alike.opened])) continue;
      open_.push_back({alike.nodes[alike.opened++], at});
      make({count + at, count, at, true});
      return true;
    }
    return false;
  }

  void make(const move& next) {
    const puzzle::piece& what = *queue_[path_.size()];
    const std::size_t node = open_[next.position].node;
    for (std::size_t at = 0; at < sums_.size(); ++at) {
      (next.has_opened ? sums_[at].unopened : sums_[at].open) -= usable(node, at);
      sums_[at].needed -= what.need[at];
    }
    task_.put(what, node);
    count_open(node, 1);
    path_.push_back(next);
  }

  /// Takes back the last move, and gives its choice.
  std::size_t retreat() {
    const move last = path_.back();
    path_.pop_back();
    const puzzle::piece& what = *queue_[path_.size()];
    const std::size_t node = open_[last.position].node;
    count_open(node, -1);
    task_.lift(what, node);
    for (std::size_t at = 0; at < sums_.size(); ++at) {
      (last.has_opened ? sums_[at].unopened : sums_[at].open) += usable(node, at);
      sums_[at].needed += what.need[at];
    }
    if (last.has_opened) {
      --shapes_[open_.back().shape].opened;
      open_.pop_back();
    }
    return last.choice;
  }

  /// Notes a complete arrangement. True if none can be better.
  bool keep() {
    if (wants_most_ && std::ssize(open_) <= best_nodes_) return false;
    // Having a placement matters more than having the best, so bettering it gets a tenth of the budget.
    if (best_.empty()) task_.budget.left = task_.request.budget / 10;
    best_.clear();
    for (const move& each : path_) best_.push_back(open_[each.position].node);
    best_nodes_ = std::ssize(open_);
    return wants_most_ ? open_.size() >= ideal_ : open_.size() <= ideal_;
  }

  puzzle& task_;
  bool wants_most_;
  std::size_t ideal_;
  std::vector<shape> shapes_;
  std::vector<resource_sums> sums_;
  std::vector<const puzzle::piece*> queue_;  ///< One entry for each bundle.
  std::vector<open_node> open_;
  std::vector<move> path_;
  std::vector<std::size_t> best_;  ///< The node of each entry of the queue.
  std::ptrdiff_t best_nodes_ = 0;
  std::size_t furthest_ = 0;
  std::int64_t tries_ = 0;
};

}  // namespace gangway::detail::placing
