#pragma once

#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/model/fixed_point.hpp>
#include <gangway/placement/detail/model/label_selector.hpp>
#include <gangway/placement/request.hpp>

namespace gangway::detail::placing {

inline constexpr std::size_t max_bundles = 65'536;

/// A `placement_request`, validated and converted to fixed point. Identical bundles share one `bundle_spec`.
struct validated_request {
  struct bundle_spec {
    unit_map amounts;
    std::size_t selector = 0;  ///< An index into `selectors`.
  };

  std::vector<bundle_spec> specs;
  std::vector<label_selector> selectors;
  std::vector<std::size_t> spec_of;  ///< By bundle: an index into `specs`.
  gangway::strategy strategy;
  std::int64_t budget;

  explicit validated_request(const placement_request& request);

  std::size_t size() const { return spec_of.size(); }
  const unit_map& amounts_of(std::size_t bundle) const { return specs[spec_of[bundle]].amounts; }

  std::vector<std::size_t> all_bundles() const;

 private:
  static void check_limits(const placement_request& request);
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/model/validated_request.ipp>
#endif
