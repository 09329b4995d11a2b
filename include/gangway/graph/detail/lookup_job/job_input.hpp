#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/graph/detail/io/buffered_stream.hpp>
#include <gangway/graph/detail/lookup_job/store_thread.hpp>

namespace gangway::detail {

/// A file that all of a job's workers read. If it is a stream, the process that the user started passes it on.
class job_input {
 public:
  /// `key` tells it from the job's other inputs.
  job_input(std::string key, std::filesystem::path given) : key_{std::move(key)}, given_{std::move(given)} {}

  std::string name() const { return input_name(given_); }

  /// In the process that the user started. Gives the path by which that reads it.
  std::filesystem::path take_in() {
    if (!is_stream(given_)) return given_;
    return copy_.emplace(given_).path();
  }

  /// And then, if that process drives a job.
  void offer(store::tcp store) {
    store.set(key_, copy_ ? wire_writer{}.put(copy_->describe()).bytes() : "");
    if (copy_) courier_.emplace(std::move(store), [this](store::tcp& own) { send_when_wanted(own); });
  }

  /// Collective. The path by which this worker reads it, unless that is the one given. Without a `store`, rank 0 is the
  /// process that took it in.
  std::optional<std::string> copy_for(process_group& group, const job_store& store) {
    if (!store) return share_from_rank_0(group, copy_);
    std::error_code left_to_the_reader;
    // A named pipe is missing on the other hosts.
    if (!is_stream(given_) && exists(given_, left_to_the_reader)) return std::nullopt;
    return store_thread::on_its_own([&] { return fetch(store()); });
  }

 private:
  void send_when_wanted(store::tcp& store) const {
    store_thread::await(store, key_ + "/wanted");
    for (std::uint64_t piece = 0; piece < copy_->describe().pieces; ++piece) {
      store.set(store_thread::key_of(key_, piece), copy_->piece(piece));
    }
  }

  std::optional<std::string> fetch(store::tcp& store) {
    const std::string described = store_thread::fetch(store, key_);
    if (described.empty()) return std::nullopt;
    const auto original = wire_reader{described}.take<stream_copy::label>();
    if (auto path = original.path_from_here()) return path;
    if (!copy_) copy_ = download(store, original.pieces);
    return copy_->path();
  }

  stream_copy download(store::tcp& store, std::uint64_t pieces) const {
    store.set(key_ + "/wanted", "");
    stream_copy whole;
    for (std::uint64_t piece = 0; piece < pieces; ++piece) {
      whole.append(store_thread::fetch(store, store_thread::key_of(key_, piece)));
    }
    return whole;
  }

  std::string key_;
  std::filesystem::path given_;
  std::optional<stream_copy> copy_;
  std::optional<store_thread> courier_;  ///< Last, so that its thread ends before what it uses.
};

}  // namespace gangway::detail
