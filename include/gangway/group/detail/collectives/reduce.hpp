#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>
#include <gangway/group/detail/collectives/binomial_tree.hpp>

namespace gangway::detail::collectives {

/// Leaves the result on the root, and partial results on those who have children.
inline task reduce_up_tree(team crew, bytes data, int root) {
  const binomial_tree tree{crew, root};
  // One child at a time, so that rounding does not depend on who comes first.
  for (int index = 0; index < tree.children(); ++index) {
    crew.receive_combining(tree.child(index), data);
    co_await crew.settled();
  }
  if (!tree.is_root()) crew.send(tree.parent(), data);
  co_await crew.settled();
}

}  // namespace gangway::detail::collectives
