#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/placement/detail/model/validated_request.hpp>
#include <gangway/placement/detail/tpu/slice_shape.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway {

GANGWAY_INLINE slice_layout::slice_layout(const slice_request& request)
    : slices_{request.slices}, bundle_{request.bundle.empty() ? resource_map{{"CPU", 1}} : request.bundle} {
  const detail::placing::slice_shape shape{request.generation, request.topology};
  generation_ = shape.generation;
  topology_ = shape.topology;
  pod_type_ = shape.pod_type;
  chips_per_slice_ = shape.chips;
  chips_per_host_ = request.chips_per_host != 0 ? request.chips_per_host : shape.chips_per_host;
  if (chips_per_host_ < 1 || shape.chips % chips_per_host_ != 0) {
    detail::fail(errc::invalid_argument, "chips_per_host must divide the slice's {} chips, but is {}", shape.chips,
                 chips_per_host_);
  }
  const double chips = bundle_.try_emplace("TPU", chips_per_host_).first->second;
  chips_per_bundle_ = chips >= 1 && chips <= chips_per_host_ ? static_cast<int>(chips) : 0;
  if (chips_per_bundle_ == 0 || chips_per_bundle_ != chips || chips_per_host_ % chips_per_bundle_ != 0) {
    detail::fail(errc::invalid_argument, "a bundle's TPU amount must divide a host's {} chips, but is {}",
                 chips_per_host_, chips);
  }
  if (const int most = static_cast<int>(detail::placing::max_bundles) / bundles_per_slice();
      slices_ < 1 || slices_ > most) {
    detail::fail(errc::invalid_argument,
                 "a placement group needs 1 to {} slices of this topology, but {} were requested", most, slices_);
  }
}

GANGWAY_INLINE std::map<std::string, std::string> slice_layout::variables(int bundle,
                                                                          const std::string& coordinator) const {
  if (bundle < 0 || bundle >= bundles())
    detail::fail(errc::out_of_range, "bundle {} is out of range [0, {})", bundle, bundles());
  if (slices_ == 1) return {};
  return {{"MEGASCALE_COORDINATOR_ADDRESS", coordinator},
          {"MEGASCALE_PORT", "8081"},
          {"MEGASCALE_NUM_SLICES", std::to_string(slices_)},
          {"MEGASCALE_SLICE_ID", std::to_string(bundle / bundles_per_slice())}};
}

}  // namespace gangway
