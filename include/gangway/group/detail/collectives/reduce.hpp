#pragma once

#include <gangway/group/detail/collectives/binomial_tree.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>

namespace gangway::detail::collectives {

/// Reduces up a binomial tree. Leaves the result on the root, and partial results on the other members with children.
inline task reduce_up_tree(collective_context ctx, bytes data, int root) {
  const binomial_tree tree{ctx, root};
  // Take one child at a time, so that rounding does not depend on the order of arrival.
  for (int index = 0; index < tree.children(); ++index) {
    ctx.receive_combining(tree.child(index), data);
    co_await ctx.wait_all();
  }
  if (!tree.is_root()) ctx.send(tree.parent(), data);
  co_await ctx.wait_all();
}

}  // namespace gangway::detail::collectives
