#pragma once

#include <cstdint>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/lookup_service.hpp>

namespace gangway::detail {

/// Collective. Sums the nodes' weights in each partition, for each column of weights. Empty if no type has weights.
std::vector<std::vector<std::int64_t>> sum_node_weights(process_group& group, const dataset& graph,
                                                        const lookup_service& service);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/cut/node_weights.ipp>
#endif
