#pragma once

#include <cerrno>
#include <ctime>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/memory_file.hpp>

/// How an agent learns of a worker's death at once. Sockets, pipes and pidfds report only when the worker's memory has
/// been freed, which takes 100 ms for a gigabyte, but the kernel releases a robust mutex before it starts on that.
namespace gangway::detail::death_watch {

struct page {
  pthread_mutex_t held;  ///< By the worker, for as long as it is in the job.
  sem_t taken;           ///< Posted once it is held, or never will be.
};

struct unmap {
  void operator()(page* shared) const { ::munmap(shared, sizeof(page)); }
};
using mapping = std::unique_ptr<page, unmap>;

inline mapping map(const descriptor& file) {
  void* address = ::mmap(nullptr, sizeof(page), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  return mapping{address == MAP_FAILED ? nullptr : static_cast<page*>(address)};
}

/// The worker's end, which the same thread must make and destroy. Without it a death is only noticed later, so a
/// worker that cannot open the path, as in a container of its own, goes on without.
class holder {
 public:
  explicit holder(const std::string& path) : page_{map(descriptor{::open(path.c_str(), O_RDWR | O_CLOEXEC)})} {
    if (page_ && ::pthread_mutex_trylock(&page_->held) != 0) page_.reset();
    if (page_) ::sem_post(&page_->taken);
  }
  holder(const holder&) = delete;
  holder& operator=(const holder&) = delete;
  ~holder() {
    if (page_) ::pthread_mutex_unlock(&page_->held);
  }

 private:
  mapping page_;
};

/// The agent's end. `on_death` is called on a thread of its own.
class watcher {
 public:
  explicit watcher(std::function<void()> on_death)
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
  watcher(const watcher&) = delete;
  watcher& operator=(const watcher&) = delete;
  ~watcher() {
    stop_.request_stop();
    ::sem_post(&page_->taken);
    thread_.join();
  }

  std::string path() const { return file_.path(); }

 private:
  bool await_death() {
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

  memory_file file_;
  mapping page_;
  std::stop_source stop_;
  std::thread thread_;
};

}  // namespace gangway::detail::death_watch
