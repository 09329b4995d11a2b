#pragma once

#include <cerrno>
#include <ctime>
#include <utility>

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/error.hpp>
#include <gangway/elastic/detail/worker/death_watch.hpp>

namespace gangway::detail::death_watch {

struct page {
  pthread_mutex_t mutex;  ///< Held by the worker for as long as it is in the job.
  sem_t locked;           ///< Posted once the worker holds the mutex, or when the watcher gives up.
  pid_t holder_pid;
  std::atomic<bool> is_abandoned;
};

inline page& page_in(const shared_memory& memory) { return *reinterpret_cast<page*>(memory.data()); }

GANGWAY_INLINE holder::holder(const std::string& path) {
  const descriptor file{::open(path.c_str(), O_RDWR | O_CLOEXEC)};
  try {
    if (file) memory_ = shared_memory{file};
  } catch (const error&) {  // Ignored: the agent still sees the process exit.
  }
  is_locked_ = memory_.size() >= sizeof(page) && ::pthread_mutex_trylock(&page_in(memory_).mutex) == 0;
  if (!is_locked_) return;
  page_in(memory_).holder_pid = ::getpid();
  ::sem_post(&page_in(memory_).locked);
}

GANGWAY_INLINE holder::~holder() {
  if (is_locked_) ::pthread_mutex_unlock(&page_in(memory_).mutex);
}

GANGWAY_INLINE bool holder::is_abandoned() const { return is_locked_ && page_in(memory_).is_abandoned; }

GANGWAY_INLINE watcher::watcher(std::function<void()> on_death) : memory_{"gangway-death-watch", sizeof(page)} {
  pthread_mutexattr_t attributes;
  ::pthread_mutexattr_init(&attributes);
  ::pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  ::pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  ::pthread_mutex_init(&page_in(memory_).mutex, &attributes);
  ::sem_init(&page_in(memory_).locked, 1, 0);
  thread_ = background_thread([this, notify = std::move(on_death)] {
    if (wait_for_death()) notify();
    is_over_ = true;
  });
}

GANGWAY_INLINE watcher::~watcher() {
  stop_.request_stop();
  ::sem_post(&page_in(memory_).locked);
  thread_.join();
}

GANGWAY_INLINE void watcher::abandon() const { page_in(memory_).is_abandoned = true; }

GANGWAY_INLINE bool watcher::wait_for_death() {
  page& shared = page_in(memory_);
  while (::sem_wait(&shared.locked) != 0 && errno == EINTR) continue;
  holder_pid_ = shared.holder_pid;
  // The holder may outlive the process that the agent started, so check for a stop request every 100 ms.
  int outcome = ETIMEDOUT;
  while (outcome == ETIMEDOUT && !stop_.stop_requested()) {
    timespec limit{};
    ::clock_gettime(CLOCK_REALTIME, &limit);
    constexpr long second = 1'000'000'000;
    const long nanoseconds = limit.tv_nsec + second / 10;
    limit = {limit.tv_sec + nanoseconds / second, nanoseconds % second};
    outcome = ::pthread_mutex_timedlock(&shared.mutex, &limit);
  }
  // After EOWNERDEAD, the kernel releases the mutex when this thread ends. ThreadSanitizer does not see that lock, and
  // would report an unlock.
  if (outcome == 0) ::pthread_mutex_unlock(&shared.mutex);
  return outcome == EOWNERDEAD;
}

}  // namespace gangway::detail::death_watch
