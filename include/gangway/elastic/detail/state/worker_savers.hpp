#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/state/commit_saver.hpp>

namespace gangway::detail {

/// The savers of one worker's states: the one given to `worker.elastic`, and those that its body syncs by hand. They
/// are saved together, or a job would resume with one state at its end and another at an earlier step. Thread-safe.
class worker_savers {
 public:
  /// While it lives, `of_this_thread` returns these savers.
  class scope {
   public:
    explicit scope(worker_savers& savers);
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope();

   private:
    worker_savers* outer_;
  };

  /// Null outside `worker.elastic`.
  static worker_savers* of_this_thread() { return current(); }

  /// The saver stays in the list for as long as its state lives.
  void add(const std::shared_ptr<commit_saver>& saver);

  /// Starts writing each last commit in the background.
  void start();

  /// Returns once each last commit is durable. Throws the first failure, after it has tried them all.
  void save();

 private:
  static worker_savers*& current();
  std::vector<std::shared_ptr<commit_saver>> living();

  std::mutex mutex_;
  std::vector<std::weak_ptr<commit_saver>> savers_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/worker_savers.ipp>
#endif
