#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// Values in an unlinked file under `TMPDIR`, for those that should not take memory. It only grows.
class value_file {
 public:
  struct extent {
    std::uint64_t offset = 0, size = 0;
  };

  extent append(std::string_view value);
  std::string read(extent where) const;

 private:
  descriptor file_;  ///< Created by the first value.
  std::uint64_t size_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/value_file.ipp>
#endif
