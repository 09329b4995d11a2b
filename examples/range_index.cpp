// Which range holds each ID? This needs no library and no flag: c++ -std=c++20 -O2 -Iinclude examples/range_index.cpp

#include <cstdint>
#include <iostream>
#include <vector>

#include <gangway/lookup/range_index.hpp>

int main() {
  // Four partitions: [0, 1000), [1000, 2500), an empty one, and [2500, 5000000000).
  const std::vector<std::int64_t> ends{1000, 2500, 2500, 5'000'000'000};
  const gangway::range_index<std::int64_t> index{ends};
  std::cout << "kernel: " << name_of(index.kernel()) << '\n';

  const std::vector<std::int64_t> ids{0, 999, 1000, 2500, 4'999'999'999};
  std::vector<std::uint32_t> partitions(ids.size());
  index.find(ids, partitions);
  for (std::size_t i = 0; i < ids.size(); ++i)
    std::cout << "ID " << ids[i] << " is in partition " << partitions[i] << '\n';

  try {
    index.find(-1);
  } catch (const gangway::error& failure) {
    std::cout << "refused: " << failure.what() << '\n';
  }
  return 0;
}
