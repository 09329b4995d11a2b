#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>

namespace gangway::detail {

/// An external merge sort: sorts any number of records by key in a fixed amount of memory, through a temporary file.
class external_sort {
 public:
  struct record {
    std::int64_t key;
    std::int64_t value;
  };

  external_sort(const std::filesystem::path& folder, std::size_t memory_bytes);

  void add(record next) {
    pending_.push_back(next);
    if (pending_.size() == max_records_) write_run();
  }

  /// Calls `visit` with each record, in order.
  template <class Visit>
  void drain(Visit visit) && {
    write_run();
    pending_ = std::vector<record>{};
    std::size_t first = 0;
    for (; runs_.size() - first > fan_in(); first += fan_in()) {
      const std::uint64_t begin = file_.size();
      merge(std::span{runs_}.subspan(first, fan_in()), [&](record next) {
        pending_.push_back(next);
        if (pending_.size() == block_records()) write_pending();
      });
      write_pending();
      runs_.push_back({begin, file_.size()});
    }
    merge(std::span{runs_}.subspan(first), visit);
  }

 private:
  /// A byte range of the file that holds sorted records.
  struct run {
    std::uint64_t begin;
    std::uint64_t end;
  };

  std::size_t fan_in() const { return std::min<std::size_t>(256, max_records_ / 2); }
  std::size_t block_records() const { return max_records_ / fan_in(); }

  void write_pending();

  void write_run();

  template <class Visit>
  void merge(std::span<run> runs, Visit visit) const {
    const input_file input = file_.open();
    std::vector<std::vector<record>> blocks(runs.size());  // Reversed, so that the next record is at the back.
    using head = std::pair<std::int64_t, std::size_t>;
    std::priority_queue<head, std::vector<head>, std::greater<>> heads;
    const auto push_head_of = [&](std::size_t number) {
      auto& [begin, end] = runs[number];
      auto& block = blocks[number];
      if (block.empty()) {
        block.resize(std::min<std::uint64_t>(block_records(), (end - begin) / sizeof(record)));
        begin += input.read(begin, {reinterpret_cast<char*>(block.data()), block.size() * sizeof(record)}).size();
        std::ranges::reverse(block);
      }
      if (!block.empty()) heads.emplace(block.back().key, number);
    };
    for (std::size_t number = 0; number < runs.size(); ++number) push_head_of(number);
    while (!heads.empty()) {
      const std::size_t number = heads.top().second;
      heads.pop();
      visit(blocks[number].back());
      blocks[number].pop_back();
      push_head_of(number);
    }
  }

  temp_file file_;
  std::size_t max_records_;
  std::vector<record> pending_;
  std::vector<run> runs_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/external_sort.ipp>
#endif
