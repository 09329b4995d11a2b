#pragma once

#include <cstdint>
#include <vector>

namespace gangway {

struct shard_options {
  int shards = 256;  ///< Fixed for the life of the data. Choose several times the most members; at most 65,536.
  int copies = 1;    ///< Besides the owner's. So many hosts can be lost at once.
};

/// With neither `rows` nor `ends`, a table takes any key, and a hash of it chooses the shard.
struct table_options {
  int shards = 256;
  int copies = 1;
  std::int64_t rows = 0;  ///< The keys are 0 to `rows` - 1, and each shard has an equal range of them.
  /// Or shard `i` has the keys from `ends[i - 1]` up to `ends[i]`, as in `range_index`. It then overrides `shards`.
  std::vector<std::int64_t> ends{};
};

}  // namespace gangway
