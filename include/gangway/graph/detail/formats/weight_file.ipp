#pragma once

#include <gangway/graph/detail/formats/weight_file.hpp>

namespace gangway::detail {

GANGWAY_INLINE weight_file::weight_file(const std::filesystem::path& path) : array_{input_file{path}} {
  array_.require_integers("weights");
  if (array_.shape().empty() || array_.shape().size() > 2 || columns() == 0 ||
      (columns() > 1 && array_.in_fortran_order())) {
    array_.reject_shape("weights need (rows,), or (rows, weights) in C order");
  }
}

GANGWAY_INLINE void weight_file::read(std::uint64_t first, std::span<std::int64_t> weights) const {
  if (first + weights.size() > array_.size()) array_.reject_shape("more weights than that are needed");
  array_.read(first, weights);
  for (std::size_t at = 0; at < weights.size(); ++at) {
    if (weights[at] >= 0 && weights[at] <= max_metis_weight) continue;
    column{"weight", max_metis_weight + 1}.reject(
        fmt::format("{}: row {} (from 0)", array_.name(), (first + at) / columns()), array_.format_value(weights[at]));
  }
}

GANGWAY_INLINE void weight_file::require_size(std::uint64_t rows) const {
  if (rows != array_.shape().front()) array_.reject_shape(fmt::format("{} weights are needed", rows));
}

}  // namespace gangway::detail
