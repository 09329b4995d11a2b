#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/placement/detail/model/node_resources.hpp>
#include <gangway/placement/detail/model/validated_request.hpp>
#include <gangway/placement/detail/solver/assign_devices.hpp>

namespace gangway::detail::placing {

/// Some of an order's bundles and the nodes, as tables of numbers, with the pieces that lie on each node so far.
class puzzle {
 public:
  /// Bundles that ask for the same.
  struct piece {
    const order::wish* wish = nullptr;
    std::vector<units> need;  ///< By resource.
    std::vector<std::size_t> bundles;
  };

  struct resource {
    std::string name;
    wide_units total = 0;                             ///< What the bundles need.
    units least = std::numeric_limits<units>::max();  ///< The smallest need above zero.
    units most = 0;
    bool has_shares = false;

    /// With shares of unequal sizes, no single number tells what still fits on a node's devices.
    bool needs_dealing() const { return has_shares && least != most; }
  };

  /// `held` counts, by node, the bundles of the same group that are there already. It may be empty.
  puzzle(const std::vector<stock>& given, const order& whole, std::span<const std::size_t> bundles,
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

  const std::vector<stock>& nodes;
  const order& request;
  std::vector<int> held;
  std::vector<piece> pieces;
  std::vector<resource> resources;
  effort budget;

  std::span<const units> free(std::size_t node) const { return {&free_[node * resources.size()], resources.size()}; }
  const std::vector<const piece*>& lying_on(std::size_t node) const { return lying_[node]; }
  int load(std::size_t node) const { return held[node] + static_cast<int>(lying_[node].size()); }
  bool has_dealing() const { return has_dealing_; }
  const std::vector<std::vector<bool>>& accepted() const { return accepted_; }
  bool accepts(const piece& what, std::size_t node) const { return accepted_[what.wish->selector][node]; }

  bool fits(const piece& what, std::size_t node) {
    const auto left = free(node);
    for (std::size_t at = 0; at < left.size(); ++at) {
      if (what.need[at] > left[at]) return false;
    }
    return accepts(what, node) && (!has_dealing_ || fits_devices(what, node));
  }

  /// At most this many of a piece fit on a node.
  units copies(const piece& what, std::size_t node) {
    if (!fits(what, node)) return 0;
    units count = std::ssize(what.bundles);
    for (std::size_t at = 0; at < resources.size(); ++at) {
      if (what.need[at] > 0) count = std::min(count, free(node)[at] / what.need[at]);
    }
    return count;
  }

  void put(const piece& what, std::size_t node) {
    lying_[node].push_back(&what);
    for (std::size_t at = 0; at < resources.size(); ++at) free_[node * resources.size() + at] -= what.need[at];
  }

  void lift(const piece& what, std::size_t node) {
    auto& here = lying_[node];
    here.erase(std::find(here.rbegin(), here.rend(), &what).base() - 1);
    for (std::size_t at = 0; at < resources.size(); ++at) free_[node * resources.size() + at] += what.need[at];
  }

 private:
  void sort_into_pieces(std::span<const std::size_t> bundles) {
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

  void select(std::size_t selector) {
    if (!accepted_[selector].empty()) return;
    for (const stock& each : nodes) {
      accepted_[selector].push_back(!each.is_closed && request.selectors[selector].accepts(*each.about));
    }
  }

  /// Leaves out the remains of devices that no bundle here could use.
  static units usable(const pool* from, const resource& kind) {
    if (from == nullptr) return 0;
    if (from->devices.empty()) return std::max<units>(from->free, 0);
    const units step = kind.needs_dealing() ? 1 : kind.has_shares ? kind.most : one;
    if (from->is_whole && kind.has_shares && !kind.needs_dealing()) return 0;
    units sum = 0;
    for (const units left : from->devices) sum += left < step ? 0 : left - left % step;
    return sum;
  }

  bool fits_devices(const piece& what, std::size_t node) {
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

  std::vector<units> free_;                  ///< By node and resource.
  std::vector<std::vector<bool>> accepted_;  ///< By selector and node.
  std::vector<std::vector<const piece*>> lying_;
  bool has_dealing_ = false;
};

}  // namespace gangway::detail::placing
