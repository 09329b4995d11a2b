#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/group/detail/endpoint/member_directory.hpp>
#include <gangway/group/detail/endpoint/mesh_plan.hpp>

#include "sim/invariant_checker.hpp"

namespace sim {

/// What a member knows of its mesh. Members that have been told the same share one, or a large job would not fit.
struct mesh_view {
  std::uint64_t founded_in = 0;
  std::vector<int> numbers;  ///< By rank.
  gw::detail::member_directory directory;
  std::uint64_t bytes_read = 0;  ///< From the store, in its last generation.
  bool is_complete = false;
};

struct mesh_peer : observed_worker {
  std::shared_ptr<mesh_view> view;
  std::uint64_t bytes = 0;  ///< Sent and received: control messages but heartbeats, store requests, and entries.
};

/// The bootstrap of one generation: the real `mesh_plan` and `member_directory`, with a map for the driver's store.
class simulated_mesh {
 public:
  using store = std::map<std::string, std::string>;

  void enter(mesh_peer& member, const rank_assignment& given) {
    plan_ = given.mesh;
    generation_ = given.generation;
    std::shared_ptr<mesh_view>& next = views_[{member.view, gw::detail::serialize(plan_)}];
    if (!next) {
      next = std::make_shared<mesh_view>(member.view ? *member.view : mesh_view{});
      next->numbers = plan_.numbers(next->numbers);
      if (std::exchange(next->founded_in, plan_.founded_in) != plan_.founded_in) next->directory = {};
      next->is_complete = false;
      next->bytes_read = 0;
    }
    member.view = next;
  }

  /// Call it when all have entered.
  template <class Member>
  void connect(const std::vector<Member*>& members, store& keys) {
    if (std::exchange(views_, {}).empty()) return;
    std::string exchanged;
    for (std::size_t rank = 0; rank < members.size(); ++rank) {
      mesh_peer& member = *members[rank];
      const int number = member.view->numbers.at(rank);
      if (!plan_.exchanges_in(generation_) && member.view->directory.knows(number)) continue;
      const std::string entry =
          gw::detail::serialize(gw::detail::directory_entry{number, member.id, member.pid, member.host});
      plan_.exchanges_in(generation_) ? exchanged += entry : keys[plan_.directory.key_of("job", number)] = entry;
      member.bytes += entry.size();
    }
    if (!exchanged.empty()) keys[plan_.directory.exchanged_key("job")] = exchanged;
    for (mesh_peer* member : members) {
      if (!std::exchange(member->view->is_complete, true)) complete(*member->view, exchanged, keys, members);
      member->bytes += member->view->bytes_read + exchanged.size();
    }
  }

 private:
  template <class Member>
  void complete(mesh_view& view, const std::string& exchanged, const store& keys, const std::vector<Member*>& members) {
    view.directory.add(exchanged);
    view.directory.learn(view.numbers, [&](int rank) {
      const auto found = keys.find(plan_.directory.key_of("job", view.numbers[rank]));
      require(found != keys.end(), "the store has the address of every member");
      view.bytes_read += found->first.size() + found->second.size();
      return found->second;
    });
    require(std::ranges::equal(view.directory.roster_of(view.numbers), members, {}, &gw::member::id, &Member::id),
            "every member arrives at the driver's roster");
  }

  gw::detail::mesh_plan plan_;
  std::uint64_t generation_ = 0;
  std::map<std::pair<std::shared_ptr<mesh_view>, std::string>, std::shared_ptr<mesh_view>> views_;
};

}  // namespace sim
