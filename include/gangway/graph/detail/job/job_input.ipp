#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/graph/detail/job/job_input.hpp>

namespace gangway::detail {

GANGWAY_INLINE void job_input::serve(const job_endpoints& driver) {
  if (is_streamed()) buffer_.emplace(path_);
  store::tcp store = connect_to_job_store(driver);
  store.set(key_, buffer_ ? wire_writer{}.put(buffer_->handle()).bytes() : "");
  if (buffer_) uploader_.emplace(std::move(store), [this](store::tcp& own) { upload_on_request(own); });
}

GANGWAY_INLINE std::optional<std::string> job_input::buffered_path(worker& self) {
  std::error_code ignored;
  // A missing file may be a named pipe that exists only on the driver's host.
  if (!is_streamed() && exists(path_, ignored)) return std::nullopt;
  return as_worker_failure([&] { return find_or_download(self.store()); });
}

GANGWAY_INLINE void job_input::upload_on_request(store::tcp& store) const {
  get_from_workers(store, key_ + "/wanted");
  for (std::uint64_t block = 0; block < buffer_->handle().blocks; ++block) {
    store.set(numbered_key(key_, block), buffer_->read_block(block));
  }
}

GANGWAY_INLINE std::optional<std::string> job_input::find_or_download(store::tcp& store) {
  const std::string serialized = get_from_driver(store, key_);
  if (serialized.empty()) return std::nullopt;
  const auto original = wire_reader{serialized}.take<stream_handle>();
  if (auto path = original.local_path()) return path;
  if (!buffer_) buffer_ = download(store, original.blocks);
  return buffer_->path();
}

GANGWAY_INLINE buffered_stream job_input::download(store::tcp& store, std::uint64_t blocks) const {
  store.set(key_ + "/wanted", "");
  buffered_stream whole;
  for (std::uint64_t block = 0; block < blocks; ++block)
    whole.append(get_from_driver(store, numbered_key(key_, block)));
  return whole;
}

}  // namespace gangway::detail
