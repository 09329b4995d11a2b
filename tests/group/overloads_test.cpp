#include "group/checked_call.hpp"

namespace {

template <class T>
concept can_be_broadcast =
    requires(gw::process_group& group, T&& value) { group.broadcast(std::forward<T>(value), 0); };

static_assert(can_be_broadcast<int&> && can_be_broadcast<std::span<int>&>);
static_assert(!can_be_broadcast<int> && !can_be_broadcast<const int&> && !can_be_broadcast<int*&>);
static_assert(!can_be_broadcast<std::span<const int>&> && !can_be_broadcast<std::optional<std::string>&>);

}  // namespace

TEST_CASE("the collectives that work in place take one variable") {
  CHECK_NOTHROW(support::run_on_hosts("aab", [](gw::process_group& group) {
    const int own = group.rank() + 1;
    int from_last = own, at_first = own, everywhere = own, so_far = own;
    group.broadcast(from_last, 2);
    group.reduce(at_first, gw::sum, 0);
    group.allreduce(everywhere, gw::sum, gw::nonblocking).wait();
    group.scan(so_far, gw::sum);
    EXPECT(from_last == 3);
    EXPECT(at_first == (own == 1 ? 6 : own));
    EXPECT(everywhere == 6);
    EXPECT(so_far == own * (own + 1) / 2);
  }));
}

TEST_CASE("an uneven all-to-all takes a list for each rank") {
  CHECK_NOTHROW(support::run_on_hosts("aab", [](gw::process_group& group) {
    const int own = group.rank();
    gw::ragged<int> incoming;
    group.all_to_all_uneven({{}, {own}, {own, -own}}, incoming);
    const std::vector<std::vector<int>> expected{{}, {0, 1, 2}, {0, 0, 1, -1, 2, -2}};
    EXPECT(incoming.values == expected[own]);
    EXPECT(incoming.counts() == std::vector<std::size_t>(3, own));
  }));

  const auto too_few = [](gw::process_group& group) {
    gw::ragged<int> incoming;
    group.all_to_all_uneven({{1, 2}}, incoming);
  };
  CHECK(support::error_of([&] { support::run_on_hosts("aa", too_few); }).code() == gw::errc::invalid_argument);
}
