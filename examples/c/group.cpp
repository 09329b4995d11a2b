// Making, watching and freeing groups and requests.
#include <span>

#include <gangway/cluster/environment.hpp>
#include <gangway/group/subgroup.hpp>
#include <gangway/store/memory.hpp>
#include <gangway/transport/automatic.hpp>

#include "handles.hpp"

namespace gw = gangway;
using namespace c_api;

gangway_status gangway_group_join(double timeout_seconds, gangway_group** group) {
  return guarded([&] {
    gangway_group*& result = required(group, "group");
    const gw::group_options options{.join_timeout = duration_of(timeout_seconds)};
    gw::store::memory store;
    const gw::membership alone{.secret = gw::secret::random(), .options = options};
    result =
        new gangway_group{gw::has_group_environment() ? gw::join_from_environment<gw::transport::automatic>(options)
                                                      : gw::form_group<gw::transport::automatic>(alone, store),
                          gangway_group::origin::launcher};
  });
}

gangway_status gangway_subgroup(gangway_group* group, const int* ranks, size_t count, gangway_group** subgroup) {
  return guarded([&] {
    gangway_group*& result = required(subgroup, "subgroup");
    const std::span listed{&required(ranks, "ranks"), count};
    result = new gangway_group{gw::subgroup(members_of(group), listed), gangway_group::origin::parent};
  });
}

gangway_status gangway_group_free(gangway_group* group) {
  return guarded([&] {
    if (group == nullptr) return;
    if (group->made_by == gangway_group::origin::generation) {
      refuse("cannot free a generation's group; call gangway_end_generation instead");
    }
    const std::unique_ptr<gangway_group> freed{group};
    if (group->made_by == gangway_group::origin::launcher) group->members.leave();
  });
}

int gangway_rank(const gangway_group* group) { return group->members.rank(); }

int gangway_size(const gangway_group* group) { return group->members.size(); }

uint64_t gangway_generation(const gangway_group* group) { return group->members.generation(); }

gangway_status gangway_set_timeout(gangway_group* group, double seconds) {
  return guarded([&] { members_of(group).set_call_timeout(duration_of(seconds)); });
}

gangway_status gangway_revoke(gangway_group* group, const char* reason) {
  return guarded([&] { members_of(group).revoke(std::string{&required(reason, "reason")}); });
}

gangway_status gangway_wait_for_failure(gangway_group* group, double seconds) {
  return guarded([&] {
    gw::process_group& members = members_of(group);
    if (const gw::duration patience = duration_of(seconds); patience > gw::duration{}) {
      std::call_once(group->is_watched, [&] {
        const auto revoked = std::make_shared<std::promise<void>>();
        group->revocation = revoked->get_future();
        members.on_revoked([revoked](const gw::error& /*cause*/) { revoked->set_value(); });
      });
      group->revocation.wait_for(patience);
    }
    if (const auto failure = members.failure()) throw gw::error{*failure};
  });
}

gangway_status gangway_wait(gangway_request* request, double seconds) {
  return guarded([&] {
    gangway_request& waited = required(request, "request");
    if (waited.commit.valid()) {
      if (waited.commit.wait_for(duration_of(seconds)) != std::future_status::ready) return GANGWAY_PENDING;
      waited.commit.get();
    } else if (!waited.call.wait(duration_of(seconds))) {
      return GANGWAY_PENDING;
    } else if (waited.finish) {
      waited.finish(waited.call.wait());
      waited.finish = nullptr;
    }
    return GANGWAY_OK;
  });
}

void gangway_request_free(gangway_request* request) {
  if (request != nullptr && request->commit.valid()) request->commit.wait();
  delete request;
}
