#pragma once

#include <gangway/core/detail/os/shared_memory.hpp>

namespace gangway::detail {

struct shared_pages : shared_memory {
  shared_pages() : shared_memory{"gangway-table"} {}
  shared_pages(shared_memory memory) : shared_memory{std::move(memory)} {}
};

}  // namespace gangway::detail
