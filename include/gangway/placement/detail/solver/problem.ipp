#pragma once

#include <gangway/placement/detail/solver/problem.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE puzzle::puzzle(const std::vector<stock>& given, const order& whole, std::span<const std::size_t> bundles,
                              std::vector<int> already_held)
    : nodes{given}, request{whole}, held{std::move(already_held)}, budget{whole.budget}, lying_(given.size()) {
  held.resize(nodes.size());
  sort_into_pieces(bundles);
  for (const stock& each : nodes) {
    for (const resource& kind : resources) free_.push_back(usable(each.find(kind.name), kind));
  }
  accepted_.resize(request.selectors.size());
  for (const piece& each : pieces) select(each.wish->selector);
  has_dealing_ = std::ranges::any_of(resources, &resource::needs_dealing);
}

GANGWAY_INLINE bool puzzle::fits(const piece& what, std::size_t node) {
  const auto left = free(node);
  for (std::size_t at = 0; at < left.size(); ++at) {
    if (what.need[at] > left[at]) return false;
  }
  return accepts(what, node) && (!has_dealing_ || fits_devices(what, node));
}

GANGWAY_INLINE units puzzle::copies(const piece& what, std::size_t node) {
  if (!fits(what, node)) return 0;
  units count = std::ssize(what.bundles);
  for (std::size_t at = 0; at < resources.size(); ++at) {
    if (what.need[at] > 0) count = std::min(count, free(node)[at] / what.need[at]);
  }
  return count;
}

GANGWAY_INLINE void puzzle::put(const piece& what, std::size_t node) {
  lying_[node].push_back(&what);
  for (std::size_t at = 0; at < resources.size(); ++at) free_[node * resources.size() + at] -= what.need[at];
}

GANGWAY_INLINE void puzzle::lift(const piece& what, std::size_t node) {
  auto& here = lying_[node];
  here.erase(std::find(here.rbegin(), here.rend(), &what).base() - 1);
  for (std::size_t at = 0; at < resources.size(); ++at) free_[node * resources.size() + at] += what.need[at];
}

GANGWAY_INLINE void puzzle::sort_into_pieces(std::span<const std::size_t> bundles) {
  std::vector<piece> by_wish(request.wishes.size());
  for (const std::size_t bundle : bundles) by_wish[request.wish_of[bundle]].bundles.push_back(bundle);
  std::map<std::string, resource> by_name;
  for (std::size_t at = 0; at < by_wish.size(); ++at) {
    if (by_wish[at].bundles.empty()) continue;
    piece& added = pieces.emplace_back(std::move(by_wish[at]));
    added.wish = &request.wishes[at];
    for (const auto& [name, need] : added.wish->amounts) {
      resource& kind = by_name[name];
      kind = {name, kind.total + wide_units{need} * std::ssize(added.bundles), std::min(kind.least, need),
              std::max(kind.most, need), kind.has_shares || need % one != 0};
    }
  }
  for (auto& [name, kind] : by_name) {
    for (piece& each : pieces) {
      const auto need = each.wish->amounts.find(name);
      each.need.push_back(need == each.wish->amounts.end() ? 0 : need->second);
    }
    resources.push_back(std::move(kind));
  }
}

GANGWAY_INLINE void puzzle::select(std::size_t selector) {
  if (!accepted_[selector].empty()) return;
  for (const stock& each : nodes) {
    accepted_[selector].push_back(!each.is_closed && request.selectors[selector].accepts(*each.about));
  }
}

GANGWAY_INLINE units puzzle::usable(const pool* from, const resource& kind) {
  if (from == nullptr) return 0;
  if (from->devices.empty()) return std::max<units>(from->free, 0);
  const units step = kind.needs_dealing() ? 1 : kind.has_shares ? kind.most : one;
  if (from->is_whole && kind.has_shares && !kind.needs_dealing()) return 0;
  units sum = 0;
  for (const units left : from->devices) sum += left < step ? 0 : left - left % step;
  return sum;
}

GANGWAY_INLINE bool puzzle::fits_devices(const piece& what, std::size_t node) {
  for (std::size_t at = 0; at < resources.size(); ++at) {
    if (what.need[at] == 0 || !resources[at].needs_dealing()) continue;
    const pool& from = *nodes[node].find(resources[at].name);
    if (from.devices.empty()) continue;
    std::vector<units> demands{what.need[at]};
    for (const piece* other : lying_[node]) {
      if (other->need[at] > 0) demands.push_back(other->need[at]);
    }
    if (!deal_devices(from, demands, budget)) return false;
  }
  return true;
}

}  // namespace gangway::detail::placing
