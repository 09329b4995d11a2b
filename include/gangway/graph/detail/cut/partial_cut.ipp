#pragma once

#include <gangway/graph/detail/cut/partial_cut.hpp>

namespace gangway::detail {

GANGWAY_INLINE void partial_halos::save(state_writer& out) const { out(next_key, dense, undirected, sums); }
GANGWAY_INLINE void partial_halos::load(state_reader& in) { in(next_key, dense, undirected, sums); }

GANGWAY_INLINE void partial_cut::save(state_writer& out) const { out(cursor, counts, halos); }
GANGWAY_INLINE void partial_cut::load(state_reader& in) { in(cursor, counts, halos); }

}  // namespace gangway::detail
