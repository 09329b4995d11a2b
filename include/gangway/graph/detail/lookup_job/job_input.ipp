#pragma once

#include <gangway/graph/detail/lookup_job/job_input.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::filesystem::path job_input::take_in() {
  if (!is_stream(given_)) return given_;
  return copy_.emplace(given_).path();
}

GANGWAY_INLINE void job_input::offer(store::tcp store) {
  store.set(key_, copy_ ? wire_writer{}.put(copy_->describe()).bytes() : "");
  if (copy_) courier_.emplace(std::move(store), [this](store::tcp& own) { send_when_wanted(own); });
}

GANGWAY_INLINE std::optional<std::string> job_input::copy_for(process_group& group, const job_store& store) {
  if (!store) return share_from_rank_0(group, copy_);
  std::error_code left_to_the_reader;
  // A named pipe is missing on the other hosts.
  if (!is_stream(given_) && exists(given_, left_to_the_reader)) return std::nullopt;
  return store_thread::on_its_own([&] { return fetch(store()); });
}

GANGWAY_INLINE void job_input::send_when_wanted(store::tcp& store) const {
  store_thread::await(store, key_ + "/wanted");
  for (std::uint64_t piece = 0; piece < copy_->describe().pieces; ++piece) {
    store.set(store_thread::key_of(key_, piece), copy_->piece(piece));
  }
}

GANGWAY_INLINE std::optional<std::string> job_input::fetch(store::tcp& store) {
  const std::string described = store_thread::fetch(store, key_);
  if (described.empty()) return std::nullopt;
  const auto original = wire_reader{described}.take<stream_copy::label>();
  if (auto path = original.path_from_here()) return path;
  if (!copy_) copy_ = download(store, original.pieces);
  return copy_->path();
}

GANGWAY_INLINE stream_copy job_input::download(store::tcp& store, std::uint64_t pieces) const {
  store.set(key_ + "/wanted", "");
  stream_copy whole;
  for (std::uint64_t piece = 0; piece < pieces; ++piece) {
    whole.append(store_thread::fetch(store, store_thread::key_of(key_, piece)));
  }
  return whole;
}

}  // namespace gangway::detail
