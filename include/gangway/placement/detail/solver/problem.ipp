#pragma once

#include <gangway/placement/detail/solver/problem.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE placement_problem::placement_problem(const std::vector<node_resources>& given,
                                                    const validated_request& whole,
                                                    std::span<const std::size_t> bundles, std::vector<int> already_held)
    : nodes{given}, request{whole}, held{std::move(already_held)}, budget{whole.budget}, placed_(given.size()) {
  held.resize(nodes.size());
  classify_bundles(bundles);
  for (const node_resources& each : nodes) {
    for (const resource& kind : resources) free_.push_back(usable(each.find(kind.name), kind));
  }
  accepted_.resize(request.selectors.size());
  for (const bundle_class& each : bundle_classes) evaluate_selector(each.spec->selector);
  needs_bin_packing_ = std::ranges::any_of(resources, &resource::needs_bin_packing);
}

GANGWAY_INLINE bool placement_problem::fits(const bundle_class& demand, std::size_t node) {
  const auto left = free(node);
  for (std::size_t at = 0; at < left.size(); ++at) {
    if (demand.need[at] > left[at]) return false;
  }
  return accepts(demand, node) && (!needs_bin_packing_ || fits_devices(demand, node));
}

GANGWAY_INLINE units placement_problem::copies(const bundle_class& demand, std::size_t node) {
  if (!fits(demand, node)) return 0;
  units count = std::ssize(demand.bundles);
  for (std::size_t at = 0; at < resources.size(); ++at) {
    if (demand.need[at] > 0) count = std::min(count, free(node)[at] / demand.need[at]);
  }
  return count;
}

GANGWAY_INLINE void placement_problem::put(const bundle_class& demand, std::size_t node) {
  placed_[node].push_back(&demand);
  for (std::size_t at = 0; at < resources.size(); ++at) free_[node * resources.size() + at] -= demand.need[at];
}

GANGWAY_INLINE void placement_problem::remove(const bundle_class& demand, std::size_t node) {
  auto& here = placed_[node];
  here.erase(std::find(here.rbegin(), here.rend(), &demand).base() - 1);
  for (std::size_t at = 0; at < resources.size(); ++at) free_[node * resources.size() + at] += demand.need[at];
}

GANGWAY_INLINE void placement_problem::classify_bundles(std::span<const std::size_t> bundles) {
  std::vector<bundle_class> by_spec(request.specs.size());
  for (const std::size_t bundle : bundles) by_spec[request.spec_of[bundle]].bundles.push_back(bundle);
  std::map<std::string, resource> by_name;
  for (std::size_t at = 0; at < by_spec.size(); ++at) {
    if (by_spec[at].bundles.empty()) continue;
    bundle_class& added = bundle_classes.emplace_back(std::move(by_spec[at]));
    added.spec = &request.specs[at];
    for (const auto& [name, need] : added.spec->amounts) {
      resource& kind = by_name[name];
      kind = {name, kind.total + wide_units{need} * std::ssize(added.bundles), std::min(kind.least, need),
              std::max(kind.most, need), kind.has_shares || need % one != 0};
    }
  }
  for (auto& [name, kind] : by_name) {
    kind.needs_adjacency = kind.most > one && needs_adjacent_devices(name);
    for (bundle_class& each : bundle_classes) {
      const auto need = each.spec->amounts.find(name);
      each.need.push_back(need == each.spec->amounts.end() ? 0 : need->second);
    }
    resources.push_back(std::move(kind));
  }
}

GANGWAY_INLINE void placement_problem::evaluate_selector(std::size_t selector) {
  if (!accepted_[selector].empty()) return;
  for (const node_resources& each : nodes) {
    accepted_[selector].push_back(!each.is_closed && request.selectors[selector].accepts(*each.info));
  }
}

GANGWAY_INLINE units placement_problem::usable(const pool* from, const resource& kind) {
  if (from == nullptr) return 0;
  if (from->devices.empty()) return std::max<units>(from->free, 0);
  const units step = kind.needs_bin_packing() ? 1 : kind.has_shares ? kind.most : one;
  if (from->is_whole && kind.has_shares && !kind.needs_bin_packing()) return 0;
  units sum = 0;
  for (const units left : from->devices) sum += left < step ? 0 : left - left % step;
  return sum;
}

GANGWAY_INLINE bool placement_problem::fits_devices(const bundle_class& demand, std::size_t node) {
  for (std::size_t at = 0; at < resources.size(); ++at) {
    if (demand.need[at] == 0 || !resources[at].needs_bin_packing()) continue;
    const pool& from = *nodes[node].find(resources[at].name);
    if (from.devices.empty()) continue;
    std::vector<units> demands{demand.need[at]};
    for (const bundle_class* other : placed_[node]) {
      if (other->need[at] > 0) demands.push_back(other->need[at]);
    }
    if (!assign_devices(from, demands, budget)) return false;
  }
  return true;
}

}  // namespace gangway::detail::placing
