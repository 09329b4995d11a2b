#pragma once

#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/graph/detail/lookup_job/lookup_plan.hpp>

namespace gangway::detail {

GANGWAY_INLINE lookup_plan::lookup_plan(const std::filesystem::path& ids, const lookup_file_options& options,
                                        std::vector<dataset::node_type> types)
    : translator_{std::move(types), options},
      list_{input_file{ids, input_name(options.ids)}, translator_.format()},
      items_{count_splits(bytes(), options.item_bytes)} {}

}  // namespace gangway::detail
