#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/request.hpp>

namespace gangway::detail::placing {

/// What `gangway place` reads.
struct placement_file {
  std::vector<node> nodes;
  placement_request request;

  explicit placement_file(const json_value& document);

 private:
  static resource_map amounts_in(const json_value& object);

  static label_map labels_in(const json_value& object);
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/placement_file.ipp>
#endif
