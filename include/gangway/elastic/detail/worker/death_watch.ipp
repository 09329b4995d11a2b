#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/elastic/detail/worker/death_watch.hpp>

namespace gangway::detail::death_watch {

GANGWAY_INLINE mapping map(const descriptor& file) {
  void* address = ::mmap(nullptr, sizeof(page), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  return mapping{address == MAP_FAILED ? nullptr : static_cast<page*>(address)};
}

GANGWAY_INLINE holder::holder(const std::string& path)
    : page_{map(descriptor{::open(path.c_str(), O_RDWR | O_CLOEXEC)})} {
  if (page_ && ::pthread_mutex_trylock(&page_->held) != 0) page_.reset();
  if (page_) ::sem_post(&page_->taken);
}

GANGWAY_INLINE holder::~holder() {
  if (page_) ::pthread_mutex_unlock(&page_->held);
}

GANGWAY_INLINE watcher::watcher(std::function<void()> on_death)
    : file_{"gangway-lifeline", std::string(sizeof(page), '\0')}, page_{map(file_.get())} {
  if (!page_) fail_system("cannot map a worker's lifeline");
  pthread_mutexattr_t kind;
  ::pthread_mutexattr_init(&kind);
  ::pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  ::pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  ::pthread_mutex_init(&page_->held, &kind);
  ::sem_init(&page_->taken, 1, 0);
  thread_ = background_thread([this, notify = std::move(on_death)] {
    if (await_death()) notify();
  });
}

GANGWAY_INLINE watcher::~watcher() {
  stop_.request_stop();
  ::sem_post(&page_->taken);
  thread_.join();
}

GANGWAY_INLINE bool watcher::await_death() {
  while (::sem_wait(&page_->taken) != 0 && errno == EINTR) continue;
  // The holder may outlive the process that the agent started, so the wait is broken off now and then.
  int outcome = ETIMEDOUT;
  while (outcome == ETIMEDOUT && !stop_.stop_requested()) {
    timespec limit{};
    ::clock_gettime(CLOCK_REALTIME, &limit);
    constexpr long second = 1'000'000'000;
    const long nanoseconds = limit.tv_nsec + second / 10;
    limit = {limit.tv_sec + nanoseconds / second, nanoseconds % second};
    outcome = ::pthread_mutex_timedlock(&page_->held, &limit);
  }
  // A dead owner's mutex is left for the kernel to release as this thread ends. ThreadSanitizer misses that the lock
  // was taken, and would report an unlock.
  if (outcome == 0) ::pthread_mutex_unlock(&page_->held);
  return outcome == EOWNERDEAD;
}

}  // namespace gangway::detail::death_watch
