#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway {

GANGWAY_INLINE slice_layout::slice_layout(const slice_request& request)
    : shape_{request.generation, request.topology},
      slices_{request.slices},
      chips_per_host_{request.chips_per_host != 0 ? request.chips_per_host : shape_.chips_per_host},
      bundle_{request.bundle.empty() ? resource_map{{"CPU", 1}} : request.bundle} {
  if (chips_per_host_ < 1 || shape_.chips % chips_per_host_ != 0) {
    detail::fail(errc::invalid_argument, "{} chips do not divide into hosts of {}", shape_.chips, chips_per_host_);
  }
  const double chips = bundle_.try_emplace("TPU", chips_per_host_).first->second;
  chips_per_bundle_ = chips >= 1 && chips <= chips_per_host_ ? static_cast<int>(chips) : 0;
  if (chips_per_bundle_ == 0 || chips_per_bundle_ != chips || chips_per_host_ % chips_per_bundle_ != 0) {
    detail::fail(errc::invalid_argument, "a host's {} chips do not divide into bundles of {}", chips_per_host_, chips);
  }
  if (const int most = max_bundles / bundles_per_slice(); slices_ < 1 || slices_ > most) {
    detail::fail(errc::invalid_argument, "a group has 1 to {} such slices, but this has {}", most, slices_);
  }
}

GANGWAY_INLINE std::map<std::string, std::string> slice_layout::variables(int bundle,
                                                                          const std::string& coordinator) const {
  if (bundle < 0 || bundle >= bundles()) detail::fail(errc::out_of_range, "there is no bundle {}", bundle);
  if (slices_ == 1) return {};
  return {{"MEGASCALE_COORDINATOR_ADDRESS", coordinator},
          {"MEGASCALE_PORT", "8081"},
          {"MEGASCALE_NUM_SLICES", std::to_string(slices_)},
          {"MEGASCALE_SLICE_ID", std::to_string(bundle / bundles_per_slice())}};
}

}  // namespace gangway
