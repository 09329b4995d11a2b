#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include <gangway/group/detail/api/background_service.hpp>
#include <gangway/group/detail/api/call_plan.hpp>
#include <gangway/group/detail/api/request_state.hpp>
#include <gangway/group/detail/api/session.hpp>
#include <gangway/group/detail/collectives/algorithm_selection.hpp>
#include <gangway/group/detail/collectives/context.hpp>
#include <gangway/group/request.hpp>

namespace gangway::detail {

/// What a `process_group` is, below its types: some members of a session, and the running of calls among them.
class communicator {
 public:
  communicator(std::shared_ptr<session> stay, layout members, duration timeout)
      : session_{std::move(stay)}, layout_{std::make_shared<layout>(std::move(members))}, timeout_{timeout} {}
  communicator(const communicator&) = delete;
  communicator& operator=(const communicator&) = delete;
  ~communicator() {
    lodgers_.clear();
    driver().with_engine([&](engine& shared) { shared.forget(layout_->context); });
    if (listens_) driver().finish_callbacks();
  }

  const layout& group() const { return *layout_; }
  waiter& driver() const { return *session_->driver; }
  std::uint64_t generation() const { return session_->generation; }
  /// While this is held, destroying the group does not yet close its connections.
  std::shared_ptr<const session> stay() const { return session_; }
  duration timeout() const { return timeout_; }
  void set_timeout(duration timeout) {
    const std::scoped_lock lock{lodgers_mutex_};
    timeout_ = timeout;
    for (const auto& each : lodgers_) each->set_timeout(timeout);
  }

  /// Keeps `newcomer` alive until it has finished, or this handle is destroyed.
  void lodge(std::shared_ptr<background_service> newcomer) {
    const std::scoped_lock lock{lodgers_mutex_};
    std::erase_if(lodgers_, [](const auto& each) { return each->finished(); });
    lodgers_.push_back(std::move(newcomer));
  }

  void on_revoked(std::function<void(const error&)> callback) {
    listens_ = true;
    driver().with_engine([&](engine& shared) { shared.on_revoked(layout_->context, std::move(callback)); });
  }

  /// From now on, every call on this group and its subgroups.
  void record_in(std::shared_ptr<trace_buffer> calls) {
    driver().with_engine([&](engine& shared) { shared.record_in(std::move(calls), generation()); });
  }

  [[gnu::flatten]] received run(call_plan&& plan, blocking_mode /*mode*/) const {
    operation call;
    driver().run(call, prepare(call, plan));
    if (call.failure) throw error{*call.failure};
    return call.result;
  }

  request run(call_plan&& plan, nonblocking_t /*mode*/) const {
    auto detached = std::make_unique<request_state>(session_->driver, layout_);
    driver().start(detached->call, prepare(detached->call, plan));
    return private_access::make<request>(std::move(detached));
  }

  /// `call` must stay where it is until it is done.
  void start_quietly(operation& call, call_plan&& plan) const { driver().start_quietly(call, prepare(call, plan)); }

  std::unique_ptr<communicator> split(int color, int key) const {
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

 private:
  struct beginning {
    const call_plan& plan;
    const layout& group;

    task operator()(exchange& post, operation& call) const {
      const team crew{post, call, group};
      if (plan.call.rooted() && (plan.given.rank < 0 || plan.given.rank >= crew.size())) {
        crew.refuse("a group of {} has no such root", crew.size());
      }
      return plan.start(crew, plan.given);
    }
  };

  beginning prepare(operation& call, call_plan& plan) const {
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

  std::shared_ptr<session> session_;
  std::shared_ptr<const layout> layout_;
  std::atomic<duration> timeout_;
  std::atomic<bool> listens_ = false;
  std::mutex lodgers_mutex_;
  std::vector<std::shared_ptr<background_service>> lodgers_;
};

}  // namespace gangway::detail
