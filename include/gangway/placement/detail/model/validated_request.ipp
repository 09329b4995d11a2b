#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/placement/detail/model/validated_request.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE validated_request::validated_request(const placement_request& request)
    : strategy{request.strategy}, budget{request.search_budget} {
  check_limits(request);
  const label_map anywhere;
  std::map<label_map, std::size_t> known_selectors;
  std::map<std::pair<std::size_t, resource_map>, std::size_t> known_specs;
  for (const resource_map& bundle : request.bundles) {
    const std::string requester = fmt::format("bundle {}", spec_of.size());
    unit_map amounts = demand_of(bundle, requester);
    if (amounts.empty()) fail(errc::invalid_argument, "{} requests no resources", requester);
    const label_map& labels = request.selectors.empty() ? anywhere : request.selectors[spec_of.size()];
    const auto [chosen, is_new_selector] = known_selectors.try_emplace(labels, selectors.size());
    if (is_new_selector) selectors.emplace_back(labels, requester);
    const auto [found, is_new] = known_specs.try_emplace({chosen->second, bundle}, specs.size());
    if (is_new) specs.push_back({std::move(amounts), chosen->second});
    spec_of.push_back(found->second);
  }
}

GANGWAY_INLINE std::vector<std::size_t> validated_request::all_bundles() const {
  std::vector<std::size_t> all(size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

GANGWAY_INLINE void validated_request::check_limits(const placement_request& request) {
  const std::size_t count = request.bundles.size();
  if (count == 0 || count > max_bundles) {
    fail(errc::invalid_argument, "a placement group needs 1 to {} bundles, but has {}", max_bundles, count);
  }
  if (!request.selectors.empty() && request.selectors.size() != count) {
    fail(errc::invalid_argument, "the request has {} bundles but {} selectors; give one selector per bundle, or none",
         count, request.selectors.size());
  }
  if (request.strategy > strategy::strict_spread)
    fail(errc::invalid_argument, "unknown placement strategy {}", static_cast<int>(request.strategy));
  if (request.search_budget < 0)
    fail(errc::invalid_argument, "search_budget cannot be negative, but is {}", request.search_budget);
}

}  // namespace gangway::detail::placing
