#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/background_service.hpp>
#include <gangway/group/detail/api/call_plan.hpp>
#include <gangway/group/detail/api/group_session.hpp>
#include <gangway/group/detail/api/request_state.hpp>
#include <gangway/group/detail/collectives/algorithm_selection.hpp>
#include <gangway/group/detail/collectives/collective_context.hpp>
#include <gangway/group/request.hpp>

namespace gangway::detail {

/// The untyped implementation of a `process_group`: a set of members within a session. It turns each `call_plan` into
/// an operation, and runs it.
class communicator {
 public:
  communicator(std::shared_ptr<group_session> shared, topology members, duration timeout)
      : session_{std::move(shared)}, topology_{std::make_shared<topology>(std::move(members))}, timeout_{timeout} {}
  communicator(const communicator&) = delete;
  communicator& operator=(const communicator&) = delete;
  ~communicator() {
    services_.clear();
    waiter().with_engine([&](engine& shared) { shared.forget(topology_->context); });
    if (has_callbacks_) waiter().finish_callbacks();
  }

  const topology& group() const { return *topology_; }
  detail::waiter& waiter() const { return *session_->waiter; }
  std::uint64_t generation() const { return session_->generation; }
  duration timeout() const { return timeout_; }
  void set_timeout(duration timeout) {
    const std::scoped_lock lock{services_mutex_};
    timeout_ = timeout;
    for (const auto& each : services_) each->set_timeout(timeout);
  }

  void leave() {
    services_.clear();
    if (const auto mismatch = waiter().close()) throw error{*mismatch};
  }

  /// Does nothing while a subgroup lives.
  void leave_if_last() {
    services_.clear();
    if (session_.use_count() == 1) leave();
  }

  /// Keeps `service` alive until it has finished or this communicator is destroyed.
  void add_service(std::shared_ptr<background_service> service) {
    const std::scoped_lock lock{services_mutex_};
    std::erase_if(services_, [](const auto& each) { return each->finished(); });
    services_.push_back(std::move(service));
  }

  void on_revoked(std::function<void(const error&)> callback) {
    has_callbacks_ = true;
    waiter().with_engine([&](engine& shared) { shared.on_revoked(topology_->context, std::move(callback)); });
  }

  /// Records every later call on this group and its subgroups.
  void set_trace(std::shared_ptr<trace_buffer> calls) {
    waiter().with_engine([&](engine& shared) { shared.set_trace(std::move(calls), generation()); });
  }

  [[gnu::flatten]] received run(call_plan&& plan, blocking_mode /*mode*/) const {
    operation call;
    waiter().run(call, prepare(call, plan));
    if (call.failure) throw error{*call.failure};
    return call.result;
  }

  request run(call_plan&& plan, nonblocking_t /*mode*/) const {
    auto detached = std::make_unique<request_state>(session_->waiter, topology_);
    waiter().start(detached->call, prepare(detached->call, plan));
    return private_access::make<request>(std::move(detached));
  }

  /// Starts a call without waking the progress thread. `call` must not move until it is done.
  void start_without_wake(operation& call, call_plan&& plan) const {
    call.is_for_service = true;
    waiter().start_without_wake(call, prepare(call, plan));
  }

  std::unique_ptr<communicator> split(int color, int key) const {
    struct split_entry {
      int color, key, rank;
      std::uint32_t next_context;
    };
    const int rank = topology_->everyone.me;
    const split_entry ours{color, key, rank, session_->next_context};
    std::vector<split_entry> all(topology_->members.size());
    run({{.kind = call_kind::split, .element_size = sizeof(split_entry)},
         collectives::allgather,
         {object_bytes(ours), std::as_writable_bytes(std::span{all})}},
        blocking_mode{});

    const std::uint32_t context = std::ranges::max(all, {}, &split_entry::next_context).next_context;
    std::erase_if(all, [&](const split_entry& theirs) { return theirs.color != color; });
    std::ranges::sort(all, {}, [](const split_entry& each) { return std::pair{each.key, each.rank}; });
    std::vector<int> ranks;
    ranks.reserve(all.size());
    for (const split_entry& each : all) ranks.push_back(each.rank);
    return subgroup(ranks, context);
  }

  /// The lowest context that this member has never used.
  std::uint32_t next_context() const { return session_->next_context; }

  /// `ranks` includes this member. They must all pass the same context: the highest of their `next_context`s.
  std::unique_ptr<communicator> subgroup(std::span<const int> ranks, std::uint32_t context) const {
    session_->next_context = context + 1;
    roster members;
    for (const int rank : ranks) members.push_back(topology_->members[rank]);
    const auto new_rank = static_cast<int>(std::ranges::find(ranks, topology_->everyone.me) - ranks.begin());
    return std::make_unique<communicator>(session_, topology{context, std::move(members), new_rank}, timeout_.load());
  }

 private:
  /// Runs a plan's entry point, once the engine is locked.
  struct starter {
    const call_plan& plan;
    const topology& group;

    task operator()(matcher& messages, operation& call) const {
      const collective_context ctx{messages, call, group};
      if (plan.signature.rooted() && (plan.args.rank < 0 || plan.args.rank >= ctx.size())) {
        ctx.reject("root {} is not a rank in this group of {}", plan.args.rank, ctx.size());
      }
      return plan.start(ctx, plan.args);
    }
  };

  starter prepare(operation& call, call_plan& plan) const {
    const bool sends = plan.signature.sends();
    if (sends && (!has_peer(plan.args.to) || plan.send_tag == any_tag)) reject_address(plan, plan.args.to);
    if (plan.signature.receives() && !has_peer(plan.args.rank) && plan.args.rank != anyone) {
      reject_address(plan, plan.args.rank);
    }
    call.receive_tag = static_cast<std::uint32_t>(plan.receive_tag);
    // Field by field: a temporary would be read with wide loads, which stall on the narrow stores that wrote it.
    call.envelope.context = topology_->context;
    call.envelope.tag = static_cast<std::uint32_t>(sends ? plan.send_tag : plan.receive_tag);
    call.envelope.signature = plan.signature;
    if (plan.signature.reduction != reduction_kind::none) call.reduction = std::move(plan.reduction);
    call.timeout = timeout_.load(std::memory_order_relaxed);
    return {plan, *topology_};
  }

  bool has_peer(int rank) const {
    return (rank >= 0 && rank < std::ssize(topology_->everyone.ranks)) || rank == nobody;
  }

  [[noreturn, gnu::noinline]] void reject_address(const call_plan& plan, int peer) const {
    const std::string call = describe(plan.signature);
    if (has_peer(peer)) fail(errc::invalid_argument, "{}: any_tag is for receiving; give the message a tag", call);
    fail(errc::invalid_argument, "{}: a group of {} has no rank {}", call, topology_->members.size(), peer);
  }

  std::shared_ptr<group_session> session_;
  std::shared_ptr<const topology> topology_;
  std::atomic<duration> timeout_;
  std::atomic<bool> has_callbacks_ = false;
  std::mutex services_mutex_;
  std::vector<std::shared_ptr<background_service>> services_;
};

}  // namespace gangway::detail
