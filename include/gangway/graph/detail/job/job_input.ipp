#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/graph/detail/job/job_input.hpp>

namespace gangway::detail {

GANGWAY_INLINE void job_input::serve(const job_endpoints& driver) {
  if (driver.is_successor) return;
  if (is_streamed() && !buffer_) buffer_.emplace(path_);
  store::tcp store = connect_to_job_store(driver);
  if (!buffer_) return store.set(key_, "");
  const std::string prefix = bulk_prefix(driver, key_);
  stream_handle handle = buffer_->handle();
  if (driver.may_be_replaced) {
    handle.pid = 0;
    upload(store, prefix);
  }
  store.set(key_, wire_writer{}.put(handle).put(prefix).bytes());
  if (driver.may_be_replaced) return;
  uploader_.emplace(std::move(store), [this, prefix](store::tcp& own) {
    get_from_workers(own, key_ + "/wanted");
    upload(own, prefix);
  });
}

GANGWAY_INLINE std::optional<std::string> job_input::buffered_path(worker& self) {
  std::error_code ignored;
  // A missing file may be a named pipe that exists only on the driver's host.
  if (!is_streamed() && exists(path_, ignored)) return std::nullopt;
  return as_worker_failure([&] { return find_or_download(self.store()); });
}

GANGWAY_INLINE void job_input::upload(store::tcp& store, const std::string& prefix) const {
  for (std::uint64_t block = 0; block < buffer_->handle().blocks; ++block) {
    store.set(numbered_key(prefix, block), buffer_->read_block(block));
  }
}

GANGWAY_INLINE std::optional<std::string> job_input::find_or_download(store::tcp& store) {
  const std::string serialized = get_from_driver(store, key_);
  if (serialized.empty()) return std::nullopt;
  wire_reader fields{serialized};
  const auto original = fields.take<stream_handle>();
  if (auto path = original.local_path()) return path;
  if (!buffer_) buffer_ = download(store, std::string{fields.take_text()}, original.blocks);
  return buffer_->path();
}

GANGWAY_INLINE buffered_stream job_input::download(store::tcp& store, const std::string& prefix,
                                                   std::uint64_t blocks) const {
  store.set(key_ + "/wanted", "");
  buffered_stream whole;
  for (std::uint64_t block = 0; block < blocks; ++block)
    whole.append(get_from_driver(store, numbered_key(prefix, block)));
  return whole;
}

}  // namespace gangway::detail
