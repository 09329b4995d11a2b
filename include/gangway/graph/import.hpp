#pragma once

#include <array>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <filesystem>
#include <memory>
#include <queue>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/import_options.hpp>
#include <gangway/graph/limits.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway {

/// Converts a METIS graph, an edge list or a `.npy` file of edges into a chunked dataset in `folder`. `file` may be a
/// pipe, or `-` for the standard input. It takes under 100 MiB of memory, whatever the graph's size.
///
/// The dataset is written atomically. It replaces an earlier import, but never any other file.
dataset import_dataset(const std::filesystem::path& file, const std::filesystem::path& folder,
                       const import_options& options = {});

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/import.ipp>
#endif
