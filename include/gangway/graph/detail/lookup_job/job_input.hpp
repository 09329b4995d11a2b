#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/read_file.hpp>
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
  std::filesystem::path take_in();

  /// And then, if that process drives a job.
  void offer(store::tcp store);

  /// Collective. The path by which this worker reads it, unless that is the one given. Without a `store`, rank 0 is the
  /// process that took it in.
  std::optional<std::string> copy_for(process_group& group, const job_store& store);

 private:
  void send_when_wanted(store::tcp& store) const;

  std::optional<std::string> fetch(store::tcp& store);

  stream_copy download(store::tcp& store, std::uint64_t pieces) const;

  std::string key_;
  std::filesystem::path given_;
  std::optional<stream_copy> copy_;
  std::optional<store_thread> courier_;  ///< Last, so that its thread ends before what it uses.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/job_input.ipp>
#endif
