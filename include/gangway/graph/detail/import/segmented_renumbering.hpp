#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include <gangway/graph/detail/formats/original_id_file.hpp>
#include <gangway/graph/detail/import/id_column.hpp>
#include <gangway/graph/detail/import/id_dictionary.hpp>
#include <gangway/graph/detail/io/line_blocks.hpp>

namespace gangway::detail {

using new_id_visitor = std::function<void(std::string_view)>;

inline void report_new_id(const new_id_visitor& visit, std::int64_t id) {
  const fmt::format_int digits{id};
  visit({digits.data(), digits.size()});
}

/// For any IDs. They are encoded in segments, each with as many distinct IDs as a dictionary holds. Merging the sorted
/// dictionaries numbers the IDs, and tells each segment the number for each of its codes.
class segmented_renumbering {
 public:
  segmented_renumbering(const std::filesystem::path& scratch, std::size_t memory_bytes)
      : scratch_{scratch}, memory_bytes_{memory_bytes} {}

  void run(const dataset::node_type& known, std::span<id_column* const> columns, const new_id_visitor& on_new_id) {
    if (!known.original_ids.empty()) {
      read_original_ids(
          known, [&](auto ids) { encode(ids); }, [&](std::string_view id) { encode<std::string_view>({&id, 1}); });
      end_segment();
    }
    known_segments_ = segments_.size() - 1;
    for (const id_column* column : columns) encode(*column);
    end_segment();
    segments_.pop_back();
    dictionary_.reset();
    merge(known, columns.front()->strings, on_new_id);
    decode(columns);
  }

 private:
  struct numbered_code {
    std::int64_t code;
    std::int64_t number;
  };

  struct segment {
    std::uint64_t run_begin = 0;  ///< Advances during the merge.
    std::uint64_t run_end = 0;
    std::uint64_t ids = 0;
    std::uint32_t distinct = 0;
    std::int64_t first_node = 0;  ///< In a segment of known nodes, the number for code 0.

    std::string block;  ///< Of the run.
    std::string_view unread;
    std::string_view id;  ///< The head of the run.
    std::uint32_t code = 0;

    std::vector<numbered_code> numbered;  ///< Not yet written.
    std::vector<std::uint64_t> written;   ///< The offset of each full block of them.
  };

  template <class Id>
  void encode(std::span<const Id> ids) {
    batch_.resize(ids.size());
    for (std::size_t done = 0; done < ids.size();) {
      const std::size_t taken = dictionary_->add(ids.subspan(done), &batch_[done]);
      segments_.back().ids += taken;
      done += taken;
      if (done < ids.size()) end_segment();
    }
    if (known_segments_) codes_.append({reinterpret_cast<const char*>(batch_.data()), ids.size() * sizeof batch_[0]});
  }

  void encode(const id_column& column) {
    if (!column.strings) return column.for_each_batch([&](auto ids) { encode<std::int64_t>(ids); });
    const input_file file = column.file.open();
    line_blocks blocks{file, 0};
    std::vector<std::string_view> ids;
    for (std::uint64_t left = column.count; left > 0; left -= ids.size()) {
      ids.clear();
      for (auto block = blocks.next(); !block.empty() && ids.size() < left;
           block.remove_prefix(ids.back().size() + 1)) {
        ids.push_back(block.substr(0, block.find('\n')));
      }
      encode<std::string_view>(ids);
    }
  }

  void end_segment() {
    segment& last = segments_.back();
    last.run_begin = runs_.size();
    last.distinct = dictionary_->size();
    dictionary_->write_run(runs_);
    last.run_end = runs_.size();
    const std::int64_t next_node = last.first_node + last.distinct;
    segments_.push_back({.first_node = next_node});
  }

  /// Moves to the next ID of a run, if there is one.
  bool advance(segment& from, const input_file& runs) const {
    if (from.run_begin == from.run_end) return false;
    const auto peek = [&](std::size_t bytes) {
      if (from.unread.size() >= bytes) return;
      from.block.resize(std::min<std::uint64_t>(std::max(block_bytes_, bytes), from.run_end - from.run_begin));
      from.unread = runs.read(from.run_begin, from.block);
    };
    run_entry entry{};
    peek(sizeof entry);
    std::memcpy(&entry, from.unread.data(), sizeof entry);
    peek(sizeof entry + entry.length);
    from.id = from.unread.substr(sizeof entry, entry.length);
    from.code = entry.code;
    from.unread.remove_prefix(sizeof entry + entry.length);
    from.run_begin += sizeof entry + entry.length;
    return true;
  }

  void merge(const dataset::node_type& known, bool strings, const new_id_visitor& on_new_id) {
    block_bytes_ = std::clamp<std::size_t>(memory_bytes_ / 2 / segments_.size(), 256, 64 << 10) / 16 * 16;
    const input_file runs = runs_.open();
    // Among equal IDs the earliest segment comes first, and so a known node.
    using head = std::pair<std::string_view, std::size_t>;
    std::priority_queue<head, std::vector<head>, std::greater<>> heads;
    for (std::size_t at = 0; at < segments_.size(); ++at) {
      if (advance(segments_[at], runs)) heads.emplace(segments_[at].id, at);
    }
    std::string last_id;
    std::int64_t number = -1;
    for (std::int64_t next_node = known.count; !heads.empty();) {
      const std::size_t at = heads.top().second;
      heads.pop();
      segment& from = segments_[at];
      const bool is_known = at < *known_segments_;
      if (number < 0 || from.id != last_id) {
        last_id = from.id;
        number = is_known ? from.first_node + from.code : next_node++;
        if (!is_known) strings ? on_new_id(from.id) : report_new_id(on_new_id, integer_in_run(from.id));
      } else if (is_known) {
        fail(errc::bad_input, "{} has an ID twice", known.original_ids.string());
      }
      if (!is_known) note_number(from, number);
      if (advance(from, runs)) heads.emplace(from.id, at);
    }
  }

  void note_number(segment& of, std::int64_t number) {
    of.numbered.push_back({of.code, number});
    if (of.numbered.size() * sizeof(numbered_code) < block_bytes_) return;
    of.written.push_back(numbers_.size());
    numbers_.append({reinterpret_cast<const char*>(of.numbered.data()), block_bytes_});
    of.numbered.clear();
  }

  /// The number for each code of a segment.
  std::vector<std::int64_t> numbers_of(const segment& of) const {
    std::vector<std::int64_t> numbers(of.distinct);
    const input_file file = numbers_.open();
    std::vector<numbered_code> block(block_bytes_ / sizeof(numbered_code));
    for (const std::uint64_t offset : of.written) {
      file.read(offset, {reinterpret_cast<char*>(block.data()), block_bytes_});
      for (const auto& [code, number] : block) numbers[code] = number;
    }
    for (const auto& [code, number] : of.numbered) numbers[code] = number;
    return numbers;
  }

  void decode(std::span<id_column* const> columns) {
    const input_file codes = codes_.open();
    std::uint64_t offset = 0;
    std::size_t next_segment = *known_segments_;
    std::uint64_t left = 0;
    std::vector<std::int64_t> numbers;
    std::vector<std::int64_t> ids;
    for (id_column* column : columns) {
      const std::uint64_t count = std::exchange(*column, id_column{scratch_}).count;
      while (column->count < count) {
        while (left == 0) {
          numbers = numbers_of(segments_[next_segment]);
          left = segments_[next_segment++].ids;
        }
        batch_.resize(std::min<std::uint64_t>({8192, left, count - column->count}));
        offset += codes.read(offset, {reinterpret_cast<char*>(batch_.data()), batch_.size() * sizeof batch_[0]}).size();
        ids.resize(batch_.size());
        for (std::size_t at = 0; at < ids.size(); ++at) ids[at] = numbers[batch_[at]];
        column->append(ids);
        left -= ids.size();
      }
    }
  }

  std::filesystem::path scratch_;
  std::size_t memory_bytes_;
  std::size_t block_bytes_ = 0;
  std::optional<id_dictionary> dictionary_{memory_bytes_};
  std::vector<segment> segments_ = std::vector<segment>(1);
  std::optional<std::size_t> known_segments_;  ///< They come first. Unset while they are being encoded.
  std::vector<std::uint32_t> batch_;
  temp_file codes_{scratch_};
  temp_file runs_{scratch_};
  temp_file numbers_{scratch_};
};

}  // namespace gangway::detail
