#pragma once

#include <gangway/placement/detail/solver/branch_and_bound.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE branch_and_bound::branch_and_bound(placement_problem& problem, bool wants_most, std::size_t ideal)
    : problem_{problem},
      wants_most_{wants_most},
      ideal_{ideal},
      node_classes_{classify_nodes(problem)},
      sums_(problem.resources.size()) {
  for (std::size_t at = 0; at < sums_.size(); ++at) sums_[at].needed = problem.resources[at].total;
  for (const node_class& each : node_classes_) {
    for (std::size_t at = 0; at < sums_.size(); ++at) {
      for (const std::size_t node : each.nodes) {
        sums_[at].unopened += usable(node, at);
        sums_[at].largest = std::max(sums_[at].largest, usable(node, at));
      }
    }
  }
  for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
    if (problem.held[node] == 0) continue;
    open_.push_back({node, node_classes_.size() + node});
    count_open(node, 1);
  }
  order_bundles();
}

GANGWAY_INLINE bool branch_and_bound::run() {
  bool is_first_try = true;
  for (std::size_t from = 0;;) {
    const bool is_complete = path_.size() == queue_.size();
    if (is_complete && record_solution()) break;
    if (!is_complete && is_promising() && advance(from)) {
      from = 0;
      continue;
    }
    if (!is_complete) max_depth_ = std::max(max_depth_, path_.size());
    if (std::exchange(is_first_try, false)) tries_ = 0;
    if (path_.empty() || !problem_.budget.spend(std::exchange(tries_, 0) + 1)) break;
    from = backtrack() + 1;
  }
  while (!path_.empty()) backtrack();
  for (std::size_t at = 0; at < best_.size(); ++at) problem_.put(*queue_[at], best_[at]);
  return !best_.empty();
}

GANGWAY_INLINE void branch_and_bound::order_bundles() {
  std::vector<std::ptrdiff_t> choices;
  for (const auto& accepted : problem_.accepted())
    choices.push_back(std::count(accepted.begin(), accepted.end(), true));
  std::vector<std::tuple<std::ptrdiff_t, double, const placement_problem::bundle_class*>> ranked;
  for (const placement_problem::bundle_class& each : problem_.bundle_classes) {
    double size = 0;
    for (std::size_t at = 0; at < sums_.size(); ++at) {
      size = std::max(size, to_amount(each.need[at]) / to_amount(sums_[at].open + sums_[at].unopened + 1));
    }
    ranked.emplace_back(choices[each.spec->selector], -size, &each);
  }
  std::ranges::sort(ranked);
  for (const auto& [nodes, size, bundle_class] : ranked)
    queue_.insert(queue_.end(), bundle_class->bundles.size(), bundle_class);
}

GANGWAY_INLINE units branch_and_bound::usable(std::size_t node, std::size_t resource) const {
  const units left = problem_.free(node)[resource];
  return left < problem_.resources[resource].least ? 0 : left;
}

GANGWAY_INLINE void branch_and_bound::count_open(std::size_t node, int sign) {
  for (std::size_t at = 0; at < sums_.size(); ++at) sums_[at].open += sign * usable(node, at);
}

GANGWAY_INLINE std::ptrdiff_t branch_and_bound::may_open() const {
  return wants_most_ || best_.empty() ? std::ssize(problem_.nodes) : best_nodes_ - 1 - std::ssize(open_);
}

GANGWAY_INLINE bool branch_and_bound::is_promising() const {
  if (may_open() < 0) return false;
  if (wants_most_ && std::ssize(open_) + std::ssize(queue_) - std::ssize(path_) <= best_nodes_) return false;
  if (best_.empty() && path_.size() >= max_depth_) return true;  // Continue, to find the bundle to blame.
  return std::ranges::all_of(sums_, [&](const resource_sums& sum) {
    return sum.needed <= sum.open + std::min(sum.unopened, wide_units{sum.largest} * may_open());
  });
}

GANGWAY_INLINE bool branch_and_bound::equals_previous_node(std::size_t position) const {
  const open_node &last = open_[position - 1], &here = open_[position];
  return !problem_.needs_bin_packing() && last.node_class == here.node_class &&
         std::ranges::equal(problem_.free(last.node), problem_.free(here.node));
}

GANGWAY_INLINE bool branch_and_bound::advance(std::size_t from) {
  const placement_problem::bundle_class& demand = *queue_[path_.size()];
  const bool is_repeat = !path_.empty() && queue_[path_.size() - 1] == &demand;
  const std::size_t first = is_repeat ? path_.back().position : 0;
  const std::size_t first_class = is_repeat ? path_.back().first_class : 0;
  const std::size_t count = open_.size();
  for (std::size_t at = std::max(from, first); at < count; ++at) {
    ++tries_;
    if (!problem_.fits(demand, open_[at].node) || (at > first && equals_previous_node(at))) continue;
    apply({at, at, first_class, false});
    return true;
  }
  if (may_open() == 0) return false;
  for (std::size_t at = std::max(from, count + first_class) - count; at < node_classes_.size(); ++at) {
    ++tries_;
    node_class& alike = node_classes_[at];
    if (alike.opened == alike.nodes.size() || !problem_.fits(demand, alike.nodes[alike.opened])) continue;
    open_.push_back({alike.nodes[alike.opened++], at});
    apply({count + at, count, at, true});
    return true;
  }
  return false;
}

GANGWAY_INLINE void branch_and_bound::apply(const move& next) {
  const placement_problem::bundle_class& demand = *queue_[path_.size()];
  const std::size_t node = open_[next.position].node;
  for (std::size_t at = 0; at < sums_.size(); ++at) {
    (next.has_opened ? sums_[at].unopened : sums_[at].open) -= usable(node, at);
    sums_[at].needed -= demand.need[at];
  }
  problem_.put(demand, node);
  count_open(node, 1);
  path_.push_back(next);
}

GANGWAY_INLINE std::size_t branch_and_bound::backtrack() {
  const move last = path_.back();
  path_.pop_back();
  const placement_problem::bundle_class& demand = *queue_[path_.size()];
  const std::size_t node = open_[last.position].node;
  count_open(node, -1);
  problem_.remove(demand, node);
  for (std::size_t at = 0; at < sums_.size(); ++at) {
    (last.has_opened ? sums_[at].unopened : sums_[at].open) += usable(node, at);
    sums_[at].needed += demand.need[at];
  }
  if (last.has_opened) {
    --node_classes_[open_.back().node_class].opened;
    open_.pop_back();
  }
  return last.choice;
}

GANGWAY_INLINE bool branch_and_bound::record_solution() {
  if (wants_most_ && std::ssize(open_) <= best_nodes_) return false;
  // Finding a placement matters more than finding the best, so improving it gets only a tenth of the budget.
  if (best_.empty()) problem_.budget.left = problem_.request.budget / 10;
  best_.clear();
  for (const move& each : path_) best_.push_back(open_[each.position].node);
  best_nodes_ = std::ssize(open_);
  return wants_most_ ? open_.size() >= ideal_ : open_.size() <= ideal_;
}

}  // namespace gangway::detail::placing
