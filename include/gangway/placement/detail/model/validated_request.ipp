#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/placement/detail/model/validated_request.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE order::order(const placement_request& request)
    : strategy{request.strategy}, budget{request.search_budget} {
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

GANGWAY_INLINE std::vector<std::size_t> order::all_bundles() const {
  std::vector<std::size_t> all(size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

GANGWAY_INLINE void order::check_shape(const placement_request& request) {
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

}  // namespace gangway::detail::placing
