#pragma once

#include <array>
#include <string>

#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// A collective. Every member's `text` becomes the root's, whatever its length.
inline void broadcast_string(process_group& group, std::string& text, int root) {
  std::array length{text.size()};
  group.broadcast(length, root);
  text.resize(length[0]);
  group.broadcast(text, root);
}

}  // namespace gangway::detail
