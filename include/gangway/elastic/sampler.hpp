#pragma once

#include <cstdint>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/work_items.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {

struct sampler_options {
  std::int64_t epochs = 1;
  std::uint64_t seed = 0;  ///< With the epoch and the count, it alone decides the order.
  bool shuffle = true;
};

/// Divides the items 0 to count - 1 among the members, epoch after epoch, each in its own shuffled order. Keep it in a
/// `state` with the results: every item then counts exactly once in each epoch, however the group changes.
///
///     while (!state->samples.done()) {
///       train_on(group, state->samples.take(group, 256));
///       state.commit();
///     }
class sampler {
 public:
  sampler() = default;
  explicit sampler(std::int64_t count, sampler_options options = {});

  /// Takes the next `round_size` items for the whole group and returns this member's share, which may be empty. An
  /// epoch's last round takes what is left of it. Every member must make the same call; nothing is sent.
  std::vector<std::int64_t> take(const process_group& group, std::int64_t round_size);

  /// The epoch of the next round, from 0. It equals `epochs()` at the end.
  std::int64_t epoch() const { return epoch_; }
  std::int64_t epochs() const { return epochs_; }
  std::int64_t count() const { return positions_.count(); }

  /// How many items of this epoch the group has taken. It is 0 after an epoch's last round.
  std::int64_t taken() const { return positions_.taken(); }
  bool done() const { return epoch_ >= epochs_ || count() == 0; }

  /// Changes the number of epochs, for example to go on after resuming a job that had finished.
  void set_epochs(std::int64_t epochs);

 private:
  std::int64_t item_at(std::int64_t position) const;

  // Checkpoints store these bytes, and the hash of a commit covers them all, so there must be no padding.
  work_items positions_;
  std::int64_t epoch_ = 0;
  std::int64_t epochs_ = 0;
  std::uint64_t seed_ = 0;
  std::int64_t shuffles_ = 0;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/sampler.ipp>
#endif
