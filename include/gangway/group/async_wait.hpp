#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <asio/associated_executor.hpp>
#include <asio/async_result.hpp>
#include <asio/execution.hpp>
#include <asio/post.hpp>
#include <asio/prefer.hpp>
#include <fmt/format.h>

#include <gangway/group/request.hpp>

namespace gangway {

/// Turns a request into an Asio operation with the signature `void(std::exception_ptr, received)`:
///
///     co_await async_wait(executor, group.allreduce(data, sum, nonblocking), asio::use_awaitable);
///
/// The handler runs on its associated executor, or else on `executor`, which counts the call as outstanding work.
/// Asio's cancellation is ignored, because one member alone cannot cancel a collective: revoke the group instead.
template <class Executor, class Token>
auto async_wait(const Executor& executor, request pending, Token&& token) {
  const auto initiate = [executor](auto handler, request started) {
    auto home =
        asio::prefer(asio::get_associated_executor(handler, executor), asio::execution::outstanding_work.tracked);
    struct completion {
      decltype(handler) notify;
      request call;

      void operator()() {
        received result;
        std::exception_ptr failure;
        try {
          result = call.wait();
        } catch (const error&) {
          failure = std::current_exception();
        }
        std::move(notify)(failure, result);
      }
    };
    auto waiting = std::make_shared<completion>(completion{std::move(handler), std::move(started)});
    detail::when_done(waiting->call, [waiting, home] { asio::post(home, std::move(*waiting)); });
  };
  return asio::async_initiate<Token, void(std::exception_ptr, received)>(initiate, token, std::move(pending));
}

}  // namespace gangway
