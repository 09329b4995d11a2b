#pragma once

#include <gangway/graph/detail/formats/weight_file.hpp>

namespace gangway::detail {

GANGWAY_INLINE weight_file::weight_file(const std::filesystem::path& path) : array_{input_file{path}} {
  if (array_.shape().size() != 1) array_.reject_shape("weights need (rows,)");
}

GANGWAY_INLINE void weight_file::read(std::uint64_t first, std::span<std::int64_t> weights) const {
  if (first + weights.size() > array_.size()) array_.reject_shape("more weights than that are needed");
  array_.read(first, weights);
  for (std::size_t at = 0; at < weights.size(); ++at) {
    if (weights[at] >= 0 && weights[at] <= max_metis_weight) continue;
    column{"weight", max_metis_weight + 1}.reject(fmt::format("{}: row {} (from 0)", array_.name(), first + at),
                                                  array_.format_value(weights[at]));
  }
}

GANGWAY_INLINE void weight_file::require_size(std::uint64_t count) const {
  if (count != array_.size()) array_.reject_shape(fmt::format("{} weights are needed", count));
}

}  // namespace gangway::detail
