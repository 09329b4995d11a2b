#pragma once

#include <utility>

#include <gangway/elastic/detail/shards/shard_files.hpp>
#include <gangway/elastic/detail/state/member_checkpoints.hpp>

namespace gangway::detail {

GANGWAY_INLINE member_checkpoints::member_checkpoints(const checkpoint_options& options, std::string signature,
                                                      std::string layout)
    : options_{options},
      folder_{options, std::move(signature), std::move(layout)},
      saver_{std::make_shared<commit_saver>(folder_)},
      next_{options.interval} {}

GANGWAY_INLINE checkpoint_offer member_checkpoints::survey(const sync_machine& syncing) {
  if (!syncing.continues()) folder_.prepare();
  newest_ = folder_.newest();
  const auto& below = syncing.incomplete();
  offered_ = below ? folder_.newest(below) : newest_;
  // A job that has chosen another start must not fall back on the newest file of an earlier run.
  const bool is_of_this_run = syncing.continues() && offered_ && offered_->rank.run == syncing.run();
  if (folder_.chooses_start() && !is_of_this_run) offered_ = folder_.first(below);
  return {offered_.has_value(), offered_ ? offered_->rank : checkpoint_rank{},
          next_run(newest_ ? newest_->rank.run : 0),
          offered_ && folder_.has_shards() && folder_.is_required(*offered_)};
}

GANGWAY_INLINE void member_checkpoints::on_synced(const sync_machine& syncing, const replica& self) {
  if (newest_ && syncing.resumed() == newest_->rank) resumed_ = self.agreed;
  if (folder_.has_shards() && syncing.resumed()) {
    mark_complete(shard_folder_of(options_.folder, *syncing.resumed()));
    // Unless the options chose it, the next job would resume from it too, whichever folders its shards are in.
    if (!folder_.chooses_start()) resumed_ = self.agreed;
  }
  is_writer_.reset();
}

GANGWAY_INLINE void member_checkpoints::hold(const replica& self, std::shared_ptr<const saved_state> agreed,
                                             std::shared_ptr<const shard_snapshot> shards) {
  // Other members may adopt the commit that is staged, and their checkpoint of it needs the shards from here.
  const bool needs_saving = (self.agreed.number > 0 && self.agreed != resumed_) || (shards && self.staged);
  const checkpoint_rank rank = shards ? self.rank_with_shards() : self.rank();
  saver_->hold(needs_saving ? std::move(agreed) : nullptr, rank, std::move(shards));
}

GANGWAY_INLINE shard_progress member_checkpoints::progress(const replica& self) const {
  const auto [is_writing, written] = saver_->writer().status();
  return {is_writing, written.run == self.run && written.generation == self.epoch ? written.number : 0};
}

GANGWAY_INLINE void member_checkpoints::on_agreed(const replica& self, const commit_request& request) {
  if (request.checkpoint == checkpoint_kind::none) return;
  next_ = options_.interval;
  if (request.shards) is_writer_ = true;
  if (!is_writer_) is_writer_ = election_.emplace(options_.folder, self.run, self.epoch).won();
  owes_write_ = *is_writer_ && request.checkpoint == checkpoint_kind::background;
}

GANGWAY_INLINE void member_checkpoints::on_confirmed(const replica& self, const commit_request& request) {
  end_election();
  if (request.shards) {
    const checkpoint_rank written{self.run, self.epoch, request.shards->written};
    if (written.number > 0 && std::exchange(completed_, written) != written) saver_->writer().on_complete(written);
    if (!request.shards->is_writing) stuck_at_ = clock::now() + commit_saver::timeout;
    if (std::exchange(owes_write_, false)) saver_->start();
  }
  if (!owes_write_) return;
  if (request.roster_change) saver_->start();
  owes_write_ = !saver_->try_start();
}

GANGWAY_INLINE std::optional<error> member_checkpoints::take_failure() {
  constexpr duration report_interval = std::chrono::seconds{30};
  std::optional<error> failure = saver_->writer().take_failure();
  // The other members write no further checkpoint until this one has finished.
  if (!failure && folder_.has_shards() && clock::now() > stuck_at_ && saver_->writer().status().is_writing) {
    failure = error{errc::timed_out,
                    fmt::format("timed out writing shards in {}; is its disk stuck?", folder_.path().string())};
  }
  if (!failure || clock::now() < next_report_) return std::nullopt;
  next_report_ = clock::now() + report_interval;
  return error{failure->code(), std::string{failure->what()} + "; the job goes on, and will try again"};
}

GANGWAY_INLINE void member_checkpoints::flush() { saver_->writer().wait(commit_saver::timeout); }

GANGWAY_INLINE event checkpoint_failed(const error& cause) {
  return {.name = "checkpoint_failed", .fields = {{"cause", cause.what()}}};
}

}  // namespace gangway::detail
