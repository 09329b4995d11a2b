#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <gangway/lookup/detail/table/packed_numbers.hpp>
#include <gangway/lookup/detail/table/table_slice.hpp>

namespace gangway::detail {

/// A request is this header, followed by packed offsets into the receiver's slice. The reply has one number for each.
struct request_header {
  std::int32_t reply_tag;
  request_kind kind;
};

/// The wire format of one lookup service: how many bytes an offset, a partition and an ID take.
struct request_format {
  static constexpr int tag = 0;

  request_format(std::uint64_t largest_offset, std::uint32_t partitions, std::int64_t nodes)
      : offset_width{packed_numbers::width_for(largest_offset)},
        partition_width{packed_numbers::width_for(partitions - 1)},
        id_width{packed_numbers::width_for(std::max<std::int64_t>(nodes - 1, 0))} {}

  std::size_t reply_width(request_kind kind) const {
    return kind == request_kind::partition ? partition_width : id_width;
  }

  std::size_t offset_width;
  std::size_t partition_width;
  std::size_t id_width;
};

}  // namespace gangway::detail
