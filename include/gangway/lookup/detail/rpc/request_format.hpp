#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <gangway/lookup/detail/table/packed_numbers.hpp>
#include <gangway/lookup/detail/table/table_slice.hpp>

namespace gangway::detail {

/// A question is this header, and then offsets into the slice of the member that is asked. The answer is a number for
/// each.
struct question_header {
  std::int32_t answer_tag;
  question asked;
};

/// How the members of one service write their questions and answers.
struct question_format {
  static constexpr int tag = 0;
  static constexpr std::size_t most_ids = 1 << 17;

  question_format(std::uint64_t largest_offset, std::uint32_t partitions, std::int64_t nodes)
      : offset_width{packed_numbers::width_for(largest_offset)},
        partition_width{packed_numbers::width_for(partitions - 1)},
        id_width{packed_numbers::width_for(std::max<std::int64_t>(nodes - 1, 0))} {}

  std::size_t answer_width(question asked) const { return asked == question::partition ? partition_width : id_width; }

  std::size_t offset_width;
  std::size_t partition_width;
  std::size_t id_width;
};

}  // namespace gangway::detail
