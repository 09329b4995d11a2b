#pragma once

#include <gangway/placement/detail/solver/branch_and_bound.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE search::search(puzzle& task, bool wants_most, std::size_t ideal)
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

GANGWAY_INLINE bool search::run() {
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

GANGWAY_INLINE void search::line_up() {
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

GANGWAY_INLINE units search::usable(std::size_t node, std::size_t resource) const {
  const units left = task_.free(node)[resource];
  return left < task_.resources[resource].least ? 0 : left;
}

GANGWAY_INLINE void search::count_open(std::size_t node, int sign) {
  for (std::size_t at = 0; at < sums_.size(); ++at) sums_[at].open += sign * usable(node, at);
}

GANGWAY_INLINE std::ptrdiff_t search::may_open() const {
  return wants_most_ || best_.empty() ? std::ssize(task_.nodes) : best_nodes_ - 1 - std::ssize(open_);
}

GANGWAY_INLINE bool search::is_promising() const {
  if (may_open() < 0) return false;
  if (wants_most_ && std::ssize(open_) + std::ssize(queue_) - std::ssize(path_) <= best_nodes_) return false;
  if (best_.empty() && path_.size() >= furthest_) return true;  // It goes on, to learn which bundle is left out.
  return std::ranges::all_of(sums_, [&](const resource_sums& sum) {
    return sum.needed <= sum.open + std::min(sum.unopened, wide_units{sum.roomiest} * may_open());
  });
}

GANGWAY_INLINE bool search::is_like_the_last(std::size_t position) const {
  const open_node &last = open_[position - 1], &here = open_[position];
  return !task_.has_dealing() && last.shape == here.shape &&
         std::ranges::equal(task_.free(last.node), task_.free(here.node));
}

GANGWAY_INLINE bool search::advance(std::size_t from) {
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

GANGWAY_INLINE void search::make(const move& next) {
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

GANGWAY_INLINE std::size_t search::retreat() {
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

GANGWAY_INLINE bool search::keep() {
  if (wants_most_ && std::ssize(open_) <= best_nodes_) return false;
  // Having a placement matters more than having the best, so bettering it gets a tenth of the budget.
  if (best_.empty()) task_.budget.left = task_.request.budget / 10;
  best_.clear();
  for (const move& each : path_) best_.push_back(open_[each.position].node);
  best_nodes_ = std::ssize(open_);
  return wants_most_ ? open_.size() >= ideal_ : open_.size() <= ideal_;
}

}  // namespace gangway::detail::placing
