#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/communicator.hpp>

namespace gangway::detail {

GANGWAY_INLINE communicator::communicator(std::shared_ptr<session> stay, layout members, duration timeout)
    : session_{std::move(stay)}, layout_{std::make_shared<layout>(std::move(members))}, timeout_{timeout} {}

GANGWAY_INLINE communicator::~communicator() {
  lodgers_.clear();
  driver().with_engine([&](engine& shared) { shared.forget(layout_->context); });
  if (listens_) driver().finish_callbacks();
}

GANGWAY_INLINE void communicator::set_timeout(duration timeout) {
  const std::scoped_lock lock{lodgers_mutex_};
  timeout_ = timeout;
  for (const auto& each : lodgers_) each->set_timeout(timeout);
}

GANGWAY_INLINE void communicator::lodge(std::shared_ptr<background_service> newcomer) {
  const std::scoped_lock lock{lodgers_mutex_};
  std::erase_if(lodgers_, [](const auto& each) { return each->finished(); });
  lodgers_.push_back(std::move(newcomer));
}

GANGWAY_INLINE void communicator::on_revoked(std::function<void(const error&)> callback) {
  listens_ = true;
  driver().with_engine([&](engine& shared) { shared.on_revoked(layout_->context, std::move(callback)); });
}

GANGWAY_INLINE void communicator::record_in(std::shared_ptr<trace_buffer> calls) {
  driver().with_engine([&](engine& shared) { shared.record_in(std::move(calls), generation()); });
}

[[gnu::flatten]] GANGWAY_INLINE received communicator::run(call_plan&& plan, blocking_mode /*mode*/) const {
  operation call;
  driver().run(call, prepare(call, plan));
  if (call.failure) throw error{*call.failure};
  return call.result;
}

GANGWAY_INLINE request communicator::run(call_plan&& plan, nonblocking_t /*mode*/) const {
  auto detached = std::make_unique<detached_call>(session_->driver, layout_);
  driver().start(detached->call, prepare(detached->call, plan));
  return private_access::make<request>(std::move(detached));
}

GANGWAY_INLINE std::unique_ptr<communicator> communicator::split(int color, int key) const {
  struct choice {
    int color, key, rank;
    std::uint32_t next_context;
  };
  const int rank = layout_->everyone.me;
  const choice ours{color, key, rank, session_->next_context};
  std::vector<choice> all(layout_->members.size());
  run({{.kind = call_kind::split, .element_size = sizeof(choice)},
       collectives::allgather,
       {object_bytes(ours), std::as_writable_bytes(std::span{all})}},
      blocking_mode{});

  const std::uint32_t context = std::ranges::max(all, {}, &choice::next_context).next_context;
  session_->next_context = context + 1;
  std::erase_if(all, [&](const choice& theirs) { return theirs.color != color; });
  std::ranges::sort(all, {}, [](const choice& each) { return std::pair{each.key, each.rank}; });
  roster members;
  for (const choice& each : all) members.push_back(layout_->members[each.rank]);
  const auto new_rank = static_cast<int>(std::ranges::find(all, rank, &choice::rank) - all.begin());
  return std::make_unique<communicator>(session_, layout{context, std::move(members), new_rank}, timeout_.load());
}

GANGWAY_INLINE task communicator::beginning::operator()(exchange& post, operation& call) const {
  const team crew{post, call, group};
  if (plan.call.rooted() && (plan.given.rank < 0 || plan.given.rank >= crew.size())) {
    crew.refuse("a group of {} has no such root", crew.size());
  }
  return plan.steps(crew, plan.given);
}

GANGWAY_INLINE communicator::beginning communicator::prepare(operation& call, call_plan& plan) const {
  const int peer = plan.given.rank;
  const int lowest = plan.call.kind == call_kind::receive ? anyone : 0;
  if (!plan.call.collective() && (peer < lowest || peer >= std::ssize(layout_->members))) {
    fail(errc::invalid_argument, "{}: a group of {} has no rank {}", describe(plan.call), layout_->members.size(),
         peer);
  }
  call.about = {layout_->context, static_cast<std::uint32_t>(plan.tag), plan.call};
  call.reduction = std::move(plan.reduction);
  call.timeout = timeout_.load(std::memory_order_relaxed);
  return {plan, *layout_};
}

}  // namespace gangway::detail
