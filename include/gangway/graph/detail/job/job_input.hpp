#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/graph/detail/io/buffered_stream.hpp>
#include <gangway/graph/detail/io/input_stream.hpp>
#include <gangway/graph/detail/job/store_thread.hpp>

namespace gangway::detail {

/// An input file that all workers of a job read. If it is a stream, the driver buffers it in memory. Workers on the
/// driver's host open that buffer, and the others download it through the job's store. If the driver can
/// be replaced, all download it, and the store has it from the start.
class job_input {
 public:
  /// `key` is the prefix of its keys in the store, and must be unique within the job.
  job_input(std::string key, std::filesystem::path path) : key_{std::move(key)}, path_{std::move(path)} {}

  std::string name() const { return input_name(path_); }
  bool is_streamed() const { return is_stream(path_); }

  /// In the driver, before any worker starts.
  void serve(const job_endpoints& driver);

  /// In a worker: the path of the buffered stream, or nothing if the input is an ordinary file.
  std::optional<std::string> buffered_path(worker& self);

 private:
  void upload(store::tcp& store, const std::string& prefix) const;
  std::optional<std::string> find_or_download(store::tcp& store);
  buffered_stream download(store::tcp& store, const std::string& prefix, std::uint64_t blocks) const;

  std::string key_;
  std::filesystem::path path_;
  std::optional<buffered_stream> buffer_;
  std::optional<store_thread> uploader_;  ///< Declared last, so that it is joined before the members that it uses go.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/job/job_input.ipp>
#endif
