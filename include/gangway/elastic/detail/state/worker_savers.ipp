#pragma once

#include <optional>
#include <utility>

#include <gangway/core/error.hpp>
#include <gangway/elastic/detail/state/worker_savers.hpp>

namespace gangway::detail {

GANGWAY_INLINE worker_savers::scope::scope(worker_savers& savers) : outer_{std::exchange(current(), &savers)} {}

GANGWAY_INLINE worker_savers::scope::~scope() { current() = outer_; }

GANGWAY_INLINE worker_savers*& worker_savers::current() {
  thread_local worker_savers* savers = nullptr;
  return savers;
}

GANGWAY_INLINE void worker_savers::add(const std::shared_ptr<commit_saver>& saver) {
  const std::lock_guard lock{mutex_};
  std::erase_if(savers_, [&](const auto& each) { return each.expired() || each.lock() == saver; });
  savers_.emplace_back(saver);
}

GANGWAY_INLINE void worker_savers::start() {
  for (const auto& saver : living()) saver->start();
}

GANGWAY_INLINE void worker_savers::save() {
  std::optional<error> failure;
  for (const auto& saver : living()) {
    try {
      saver->save();
    } catch (const error& cause) {
      if (!failure) failure = cause;
    }
  }
  if (failure) throw error{*failure};
}

GANGWAY_INLINE std::vector<std::shared_ptr<commit_saver>> worker_savers::living() {
  const std::lock_guard lock{mutex_};
  std::vector<std::shared_ptr<commit_saver>> all;
  for (const auto& each : savers_) {
    if (auto saver = each.lock()) all.push_back(std::move(saver));
  }
  return all;
}

}  // namespace gangway::detail
