// A recommender by matrix factorization: each user and each item has a row of numbers, and their dot product predicts
// the rating. The rows are in one sharded table, which may be larger than any host's memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gangway/elastic/sharded_table.hpp>

#include "ratings.hpp"

namespace recommender {

using table = gangway::sharded_table<embedding>;

struct progress {
  gangway::work_items ratings;
  std::int64_t recent_error = 0;  ///< Of the last batch, in millionths: whole numbers add up the same in any order.
};

/// Learns from one batch of ratings, of which each member takes a share.
inline void train_step(gangway::process_group& group, table& rows, progress& so_far) {
  std::vector<rating> batch;
  std::vector<std::int64_t> keys;
  for (const std::int64_t index : so_far.ratings.take(group, batch_size)) {
    batch.push_back(rating_at(index));
    keys.insert(keys.end(), {batch.back().user, batch.back().item});
  }
  std::vector<embedding> steps = rows.read(keys);
  std::int64_t error = 0;
  for (std::size_t at = 0; at < batch.size(); ++at)
    error += replace_by_steps(steps[2 * at], steps[2 * at + 1], batch[at]);
  rows.update(keys, steps, add_step);
  group.allreduce(error, gangway::sum);
  so_far.recent_error = error;
}

/// A line with the error, and with a checksum of every bit of the model.
inline std::string describe(gangway::process_group& group, const table& rows, const progress& so_far) {
  std::uint64_t checksum = 0;
  rows.for_each_owned([&](std::int64_t key, const embedding& row) { checksum += checksum_of(key, row); });
  group.allreduce(checksum, gangway::sum);
  return summary(so_far.recent_error, checksum);
}

}  // namespace recommender
