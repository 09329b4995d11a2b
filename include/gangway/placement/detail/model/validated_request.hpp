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

  explicit order(const placement_request& request);

  std::size_t size() const { return wish_of.size(); }
  const unit_map& amounts_of(std::size_t bundle) const { return wishes[wish_of[bundle]].amounts; }

  std::vector<std::size_t> all_bundles() const;

 private:
  static void check_shape(const placement_request& request);
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/model/validated_request.ipp>
#endif
