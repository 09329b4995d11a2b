#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "group/transports.hpp"

TEST_CASE("a message over 4 GiB arrives whole") {
  constexpr std::size_t size = (std::size_t{4} << 30) + 12'345;
  struct sysinfo machine{};
  SKIP_UNLESS(::sysinfo(&machine) == 0 && machine.totalram * machine.mem_unit > 2 * size, "it takes 8 GiB of memory");
  const std::string hosts = GENERATE("aa", "ab");
  CAPTURE(hosts);
  // Sparse marks among untouched zero pages, which cost the sender no memory.
  CHECK_NOTHROW(support::run_on_hosts(hosts, [](gw::process_group& group) {
    void* const start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(start != MAP_FAILED);
    const std::shared_ptr<void> mapping{start, [](void* mapped) { ::munmap(mapped, size); }};
    ::madvise(start, size, MADV_HUGEPAGE);
    const std::span data{static_cast<std::uint8_t*>(start), size};
    const auto for_each_mark = [&](const auto& visit) {
      for (std::size_t mark = 1; mark < 200; ++mark) {
        visit(data[size / 199 * mark - 1], static_cast<std::uint8_t>(mark));
      }
      visit(data.back(), std::uint8_t{255});
    };
    if (group.rank() == 0) {
      for_each_mark([](std::uint8_t& place, std::uint8_t mark) { place = mark; });
      return group.send(1, data);
    }
    EXPECT(group.receive(0, data).count == size);
    for_each_mark([](std::uint8_t place, std::uint8_t mark) { EXPECT(place == mark); });
  }));
}
