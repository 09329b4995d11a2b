#pragma once

#include <memory>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/partition_writer.hpp>

namespace gangway::detail {

/// Writes CSC arrays and features as `.npy` files. `plan` must outlive it.
std::unique_ptr<partition_writer> make_npy_writer(const dispatch_plan& plan);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/npy_writer.ipp>
#endif
