#pragma once

#include <memory>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/partition_writer.hpp>

namespace gangway::detail {

/// Writes what DGL's own dispatch step does. Throws if DGL lacks the type of a feature. `plan` must outlive it.
std::unique_ptr<partition_writer> make_dgl_writer(const dispatch_plan& plan);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/dgl_writer.ipp>
#endif
