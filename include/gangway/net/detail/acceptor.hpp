#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <asio/steady_timer.hpp>
#include <sys/resource.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail {

/// A connection that has yet to prove the secret. It holds this until it has, or has ended.
struct unauthenticated_connection {
  std::function<void()> turn_away;
  clock::time_point came = clock::now();
};

/// Accepts connections at any number of listeners, and bounds how many strangers there are among them. When it is full
/// it leaves callers in the kernel's queue, and turns away only a stranger that has had its time: a large job connects
/// all at once. Use it only on its context.
class acceptor {
 public:
  /// Takes a new connection, and sets how it is turned away.
  std::function<void(asio::ip::tcp::socket, std::shared_ptr<unauthenticated_connection>)> on_caller;
  /// Is told, once each time, that callers are kept waiting for a lack that no stranger is the cause of.
  std::function<void(std::error_code)> on_stalled;

  /// Strangers leave most of the process's descriptors to others.
  static std::size_t most_strangers();

  void open(asio::ip::tcp::acceptor listener) { accept(doors_.emplace_back(std::move(listener))); }

  void shut();

 private:
  static constexpr duration time_to_prove = std::chrono::seconds{2};
  static constexpr duration tolerable_stall = std::chrono::seconds{1};

  struct door {
    explicit door(asio::ip::tcp::acceptor listener) : acceptor{std::move(listener)} {}

    asio::ip::tcp::acceptor acceptor;
    asio::steady_timer pause{acceptor.get_executor()};
    std::optional<deadline> complain_at;
  };

  void accept(door& at);

  void accept_later(door& at);

  /// Out of descriptors, most likely, which the kernel says whether or not anybody is calling.
  void endure(door& at, std::error_code problem);

  static bool has_caller(door& at) { return wait_for_any({at.acceptor.native_handle()}, duration::zero()); }

  bool is_full();

  void forget_the_known();

  bool make_room();

  std::deque<door> doors_;
  std::deque<std::weak_ptr<unauthenticated_connection>> strangers_;  ///< Oldest first.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/acceptor.ipp>
#endif
