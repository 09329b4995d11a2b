#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gangway/group/detail/api/transport_interface.hpp>
#include <gangway/group/detail/endpoint/generation_filter.hpp>
#include <gangway/group/detail/endpoint/member_directory.hpp>
#include <gangway/group/detail/p2p/send_queue.hpp>

namespace gangway::detail {

/// Both directions of the stream to one peer. A frame that is half sent when a generation ends is finished in the next.
struct peer_link {
  peer_link(transport_interface& transport, int peer) : number{peer}, out{transport, peer} {}

  int number;
  send_queue out;
  generation_filter in;
  bool is_requested = false;        ///< Either end has asked the transport for the stream.
  bool is_ignored = false;          ///< The stream is corrupt, or the peer is no longer a member.
  std::optional<std::string> loss;  ///< Why the stream has ended.
};

/// What a member keeps from one generation to the next: its transport, its streams, and what it knows of its peers.
/// One generation's engine uses it at a time, under that engine's lock.
class endpoint {
 public:
  endpoint(std::unique_ptr<transport_interface> transport, int capacity)
      : transport_{std::move(transport)}, directory_{capacity}, by_number_(capacity) {}

  transport_interface& transport() { return *transport_; }
  member_directory& directory() { return directory_; }
  int capacity() const { return static_cast<int>(by_number_.size()); }

  peer_link& link(int number) { return by_number_[number] ? *by_number_[number] : add(number); }

  /// The links that exist, except those to former members.
  const std::vector<peer_link*>& links() const { return links_; }

  /// Frees what is queued to and from the peers for which `is_member` is false.
  template <class IsMember>
  void forget_departed(IsMember is_member) {
    std::erase_if(links_, [&](peer_link* each) {
      if (is_member(each->number)) return false;
      each->is_ignored = true;
      each->in = {};
      each->out.clear();
      return true;
    });
    const std::scoped_lock lock{lost_mutex_};
    std::erase_if(lost_, [&](int number) { return !is_member(number); });
  }

  void record_loss(peer_link& ended, std::string_view cause) {
    if (ended.loss) return;
    ended.loss = cause;
    const std::scoped_lock lock{lost_mutex_};
    lost_.push_back(ended.number);
  }

  /// The peers whose streams have ended. A transport never reopens a stream. Any thread may call this.
  std::vector<int> lost() const {
    const std::scoped_lock lock{lost_mutex_};
    return lost_;
  }

  /// Whether the streams stay open when the current group ends. It then need not wait for its peers to hear of that.
  bool outlives_group = false;

 private:
  [[gnu::noinline]] peer_link& add(int number) {
    by_number_[number] = std::make_unique<peer_link>(*transport_, number);
    return *links_.emplace_back(by_number_[number].get());
  }

  std::unique_ptr<transport_interface> transport_;
  member_directory directory_;
  std::vector<std::unique_ptr<peer_link>> by_number_;
  std::vector<peer_link*> links_;
  mutable std::mutex lost_mutex_;
  std::vector<int> lost_;
};

/// An endpoint, and the peer number of each rank in the generation that is about to use it.
struct endpoint_use {
  std::shared_ptr<detail::endpoint> endpoint;
  std::vector<int> numbers;
};

}  // namespace gangway::detail
