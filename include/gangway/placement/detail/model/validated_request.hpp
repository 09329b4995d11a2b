#pragma once

#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <gangway/placement/detail/model/fixed_point.hpp>
#include <gangway/placement/detail/model/label_selector.hpp>
#include <gangway/placement/request.hpp>

namespace gangway::detail::placing {

inline constexpr std::size_t max_bundles = 65'536;

/// A request that has been checked. Bundles that ask for the same share one `wish`.
struct order {
  struct wish {
    unit_map amounts;
    std::size_t selector = 0;
  };

  std::vector<wish> wishes;
  std::vector<placing::selector> selectors;
  std::vector<std::size_t> wish_of;  ///< By bundle.
  gangway::strategy strategy;
  std::int64_t budget;

  explicit order(const placement_request& request) : strategy{request.strategy}, budget{request.search_budget} {
    check_shape(request);
    const label_map anywhere;
    std::map<label_map, std::size_t> known_selectors;
    std::map<std::pair<std::size_t, resource_map>, std::size_t> known_wishes;
    for (const resource_map& bundle : request.bundles) {
      const std::string asker = fmt::format("bundle {}", wish_of.size());
      unit_map amounts = demand_of(bundle, asker);
      if (amounts.empty()) fail(errc::invalid_argument, "{} asks for nothing", asker);
      const label_map& labels = request.selectors.empty() ? anywhere : request.selectors[wish_of.size()];
      const auto [chosen, is_new_selector] = known_selectors.try_emplace(labels, selectors.size());
      if (is_new_selector) selectors.emplace_back(labels, asker);
      const auto [found, is_new] = known_wishes.try_emplace({chosen->second, bundle}, wishes.size());
      if (is_new) wishes.push_back({std::move(amounts), chosen->second});
      wish_of.push_back(found->second);
    }
  }

  std::size_t size() const { return wish_of.size(); }
  const unit_map& amounts_of(std::size_t bundle) const { return wishes[wish_of[bundle]].amounts; }

  std::vector<std::size_t> all_bundles() const {
    std::vector<std::size_t> all(size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

 private:
  static void check_shape(const placement_request& request) {
    const std::size_t count = request.bundles.size();
    if (count == 0 || count > max_bundles) {
      fail(errc::invalid_argument, "a group has 1 to {} bundles, but this has {}", max_bundles, count);
    }
    if (!request.selectors.empty() && request.selectors.size() != count) {
      fail(errc::invalid_argument, "there are {} bundles, but {} selectors", count, request.selectors.size());
    }
    if (request.strategy > strategy::strict_spread) fail(errc::invalid_argument, "there is no such strategy");
    if (request.search_budget < 0) fail(errc::invalid_argument, "the search budget is negative");
  }
};

}  // namespace gangway::detail::placing
