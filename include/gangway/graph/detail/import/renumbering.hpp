#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/import/id_column.hpp>

namespace gangway::detail {

/// Replaces the original IDs in `columns` by typed IDs, in a fixed amount of memory. The nodes of `known` keep their
/// numbers. The other IDs get the next ones in ascending order, and are passed to `on_new_id` as text.
void renumber(const dataset::node_type& known, std::span<id_column* const> columns,
              const std::function<void(std::string_view)>& on_new_id, const std::filesystem::path& scratch,
              std::size_t memory_bytes = 64 << 20);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/renumbering.ipp>
#endif
