#pragma once

#include <algorithm>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <gangway/group/detail/api/transport_interface.hpp>
#include <gangway/group/detail/endpoint/endpoint_thread.hpp>
#include <gangway/group/detail/endpoint/generation_filter.hpp>
#include <gangway/group/detail/endpoint/member_directory.hpp>
#include <gangway/group/detail/endpoint/mesh_plan.hpp>
#include <gangway/group/detail/endpoint/peer_map.hpp>
#include <gangway/group/detail/p2p/send_queue.hpp>
#include <gangway/group/detail/shm/region_memory.hpp>

namespace gangway::detail {

struct peer_state;

/// Both directions of the stream to one peer. A frame that is half sent when a generation ends is finished in the next.
struct peer_link {
  peer_link(transport_interface& transport, int peer) : number{peer}, out{transport, peer} {}

  int number;
  peer_state* current = nullptr;  ///< Null unless the current generation has used the peer.
  send_queue out;
  generation_filter in;
  bool is_requested = false;        ///< Either end has asked the transport for the stream.
  bool has_worked = false;          ///< The peer has been heard in some generation.
  bool is_stale = false;            ///< It has, but not yet in the current one.
  bool is_corrupt = false;          ///< The rest of the stream is ignored.
  std::optional<std::string> loss;  ///< Why the stream has ended, or was given up.
};

/// What a member keeps from one generation to the next: its transport, its streams, what it knows of its peers, its
/// progress thread and its shared region. One generation's engine uses it at a time, under that engine's lock.
class endpoint {
 public:
  explicit endpoint(std::unique_ptr<transport_interface> transport) : transport_{std::move(transport)} {}
  endpoint(const endpoint&) = delete;
  endpoint& operator=(const endpoint&) = delete;
  ~endpoint() { thread_->stop(); }

  transport_interface& transport() { return *transport_; }
  member_directory& directory() { return directory_; }
  const std::shared_ptr<endpoint_thread>& thread() const { return thread_; }

  peer_link& link(int number) {
    peer_link* const found = by_number_.find(number);
    return found != nullptr ? *found : add(number);
  }
  const std::vector<peer_link*>& links() const { return links_; }

  /// Closes the streams to the peers for which `is_member` is false, and frees all that is known of them.
  template <class IsMember>
  void begin_generation(IsMember is_member) {
    std::erase_if(links_, [&](peer_link* each) {
      each->current = nullptr;
      each->is_stale = each->has_worked;
      const int number = each->number;
      if (is_member(number)) return false;
      transport_->disconnect(number);
      by_number_.erase(number);
      return true;
    });
    directory_.keep_only(is_member);
    const std::scoped_lock lock{lost_mutex_};
    std::erase_if(lost_, [&](const lost_peer& each) { return !is_member(each.number); });
    for (lost_peer& each : lost_) each.is_stale = true;
  }

  void record_loss(peer_link& ended, std::string_view cause) {
    if (ended.loss) return;
    ended.loss = cause;
    const std::scoped_lock lock{lost_mutex_};
    lost_.push_back({ended.number, ended.is_stale});
  }

  /// The peers whose streams have ended. A transport never reopens a stream. Any thread may call this.
  std::vector<lost_peer> lost() const {
    const std::scoped_lock lock{lost_mutex_};
    return lost_;
  }

  /// Whether the streams stay open when the current group ends. It then need not wait for its peers to hear of that.
  bool outlives_group = false;
  /// What the transport threw when no group was left to revoke. It may have been unable to serve anybody since.
  std::exception_ptr unreported_error;
  /// Null if no later generation could use it.
  std::shared_ptr<kept_region> region;

 private:
  [[gnu::noinline]] peer_link& add(int number) {
    return *links_.emplace_back(&by_number_.try_emplace(number, *transport_, number));
  }

  std::unique_ptr<transport_interface> transport_;
  member_directory directory_;
  peer_map<peer_link> by_number_;
  std::vector<peer_link*> links_;
  mutable std::mutex lost_mutex_;
  std::vector<lost_peer> lost_;
  /// Shared with the groups, which may outlive the endpoint.
  std::shared_ptr<endpoint_thread> thread_ = std::make_shared<endpoint_thread>();
};

/// An endpoint, and the peer number of each rank in the generation that is about to use it.
struct endpoint_use {
  std::shared_ptr<detail::endpoint> endpoint;
  std::vector<int> numbers;
};

}  // namespace gangway::detail
