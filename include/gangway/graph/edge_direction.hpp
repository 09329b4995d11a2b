#pragma once

#include <cstdint>

namespace gangway {

/// Which edges make a node's neighbors. An edge of an undirected dataset always counts at both of its ends.
enum class edge_direction : std::uint8_t {
  incoming,  ///< The sources of the edges into it.
  outgoing,  ///< The destinations of the edges out of it.
  both,
};

}  // namespace gangway
