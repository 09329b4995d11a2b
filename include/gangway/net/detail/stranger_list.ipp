#pragma once

#include <algorithm>

#include <sys/resource.h>

#include <gangway/net/detail/stranger_list.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::size_t stranger_list::limit() {
  rlimit descriptors{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  return std::clamp<rlim_t>(descriptors.rlim_cur / 8, 1, 1024);
}

GANGWAY_INLINE std::shared_ptr<unauthenticated_connection> stranger_list::add() {
  remove_expired();
  if (!tokens_.empty() && tokens_.size() >= limit()) evict_one();
  auto token = std::make_shared<unauthenticated_connection>();
  tokens_.push_back(token);
  return token;
}

GANGWAY_INLINE bool stranger_list::evict_one() {
  remove_expired();
  if (tokens_.empty()) return false;
  auto chosen = std::ranges::find_if(tokens_, [](const auto& each) { return !each.lock()->is_introduced; });
  if (chosen == tokens_.end()) chosen = tokens_.begin();
  const auto token = chosen->lock();
  tokens_.erase(chosen);
  token->evict();
  return true;
}

GANGWAY_INLINE void stranger_list::remove_expired() {
  std::erase_if(tokens_, [](const auto& each) { return each.expired(); });
}

}  // namespace gangway::detail
