#pragma once

#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <system_error>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway {

/// Opens the partitioning of `graph` for a `lookup_service` to load. `path` is a folder of DGL's `<ntype>.txt` files,
/// or one file as `gpmetis` writes it. Such a file is scanned to count the partitions, unless its name ends in
/// `.part.K`. `parts_from` says whether it counts partitions from 0 or from 1, which is needed if it holds no 0.
assignment read_assignment(const dataset& graph, const std::filesystem::path& path,
                           std::optional<std::uint32_t> parts_from = {});

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/partition_files.ipp>
#endif
