#pragma once

#include <gangway/lookup/partition_limit.hpp>

namespace gangway::detail {

using gangway::max_partitions;

}  // namespace gangway::detail
