#pragma once

#include <algorithm>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/store/store.hpp>

namespace gangway::store {

/// A store for the threads of one process. Copies share one map, and any thread may use any copy.
class memory {
 public:
  memory();

  void set(std::string_view key, std::string_view value);
  std::optional<std::string> get(std::string_view key, deadline until);
  std::int64_t add(std::string_view key, std::int64_t amount);
  std::string claim(std::string_view key, std::string_view value);
  bool erase(std::string_view key);

 private:
  struct contents;
  struct write_guard;

  std::shared_ptr<contents> shared_;
};

}  // namespace gangway::store

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/memory.ipp>
#endif
