#pragma once

#include <algorithm>
#include <future>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/store/store.hpp>

namespace gangway::detail {

/// The checks of `testing::check_store`.
template <class Open>
class store_suite {
 public:
  store_suite(Open& open, duration timeout) : open_{open}, timeout_{timeout} {}

  void run() {
    check_set_and_erase();
    check_get();
    check_add();
    check_claim();
  }

 private:
  static constexpr int num_threads = 4;

  static void require(bool holds, std::string_view rule) {
    if (!holds) fail(errc::mismatch, "the store breaks the rule \"{}\"", rule);
  }

  std::optional<std::string> get_now(std::string_view key) { return other_.get(key, duration::zero()); }

  /// Runs `act(handle, number)` on several threads, each with a handle of its own, and returns their results.
  template <class Act>
  auto run_concurrently(Act act) {
    std::vector<std::future<std::invoke_result_t<Act, decltype(one_)&, int>>> running;
    running.reserve(num_threads);
    for (int number = 0; number < num_threads; ++number) {
      running.push_back(
          std::async(std::launch::async, [&act, number, handle = open_()]() mutable { return act(handle, number); }));
    }
    std::vector<decltype(running[0].get())> results;
    results.reserve(num_threads);
    for (auto& each : running) results.push_back(each.get());
    return results;
  }

  void check_set_and_erase() {
    using namespace std::string_literals;
    const std::string odd_key = "a\0/ \n\xff"s;
    for (const std::string& value : {"first"s, ""s, "\0\r\n\xff"s, std::string(1 << 20, 'x')}) {
      one_.set(odd_key, value);
      require(get_now(odd_key) == value, "once a set returns, every handle sees exactly its bytes");
    }
    require(!get_now("a"), "keys are arbitrary bytes");
    require(one_.erase(odd_key) && !other_.erase(odd_key), "an erase returns whether the key existed");
    require(!get_now(odd_key), "an erased key is missing");
  }

  void check_get() {
    const deadline soon{std::chrono::milliseconds{20}};
    require(!one_.get("never", soon) && soon.passed(), "a get waits until its deadline, and then returns nothing");
    require(clock::now() < soon.when() + timeout_, "a get returns by its deadline");
    const auto chain = run_concurrently([&](auto& handle, int number) {
      // Each waits for the one that starts after it.
      auto before = number + 1 == num_threads ? "" : handle.get(fmt::format("leg{}", number + 1), timeout_);
      handle.set(fmt::format("leg{}", number), before.value_or("?") + '+');
      return before;
    });
    require(chain.front() == std::string(num_threads - 1, '+'), "a get wakes when its key is set");
  }

  void check_add() {
    require(one_.add("count", 5) == 5 && other_.add("count", -7) == -2, "an add returns the total, starting from 0");
    require(get_now("count") == "-2", "a count is kept as a decimal number");
    constexpr std::size_t each = 50;
    std::set<std::int64_t> distinct;
    for (const auto& results : run_concurrently([](auto& handle, int /*number*/) {
           std::vector<std::int64_t> totals(each);
           std::ranges::generate(totals, [&] { return handle.add("ticket", 1); });
           return totals;
         })) {
      distinct.insert(results.begin(), results.end());
    }
    require(distinct.size() == num_threads * each, "an add is atomic");
  }

  void check_claim() {
    one_.set("vacant", "");
    require(other_.claim("vacant", "mine") == "mine", "an empty key can be claimed");
    const auto winners =
        run_concurrently([](auto& handle, int number) { return handle.claim("prize", std::to_string(number)); });
    require(std::ranges::count(winners, get_now("prize")) == num_threads,
            "one claim wins, and every claim returns the winning value");
  }

  Open& open_;
  duration timeout_;
  std::invoke_result_t<Open&> one_ = open_(), other_ = open_();
};

}  // namespace gangway::detail

namespace gangway::testing {

/// Checks a store against the contract of `store_policy`. Each call of `open` returns a new handle on one store, which
/// starts empty. A violation throws an `errc::mismatch` that names the rule. `timeout` is how late a reply may be.
template <std::invocable Open>
  requires store_policy<std::invoke_result_t<Open&>>
void check_store(Open open, duration timeout = std::chrono::seconds{20}) {
  detail::store_suite<Open>{open, timeout}.run();
}

}  // namespace gangway::testing
