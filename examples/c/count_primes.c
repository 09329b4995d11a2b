// Counts the primes below a limit, in a job that survives the loss of workers. `kill -9` any process whose ID it
// prints:
//
//     gangway run -n 4 --min-np 2 example_count_primes 50000000
#define _POSIX_C_SOURCE 200809L

#include <gangway.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { round_size = 20000 };

/// Everything that a worker needs to continue. A worker that joins receives a copy.
struct progress {
  gangway_sampler numbers;
  int64_t primes;
};

static bool is_prime(int64_t number) {
  for (int64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return number >= 2;
}

static gangway_status count_round(gangway_worker* worker, gangway_group* group, struct progress* done) {
  static int64_t share[round_size + 1];
  size_t count = 0;
  gangway_status status = gangway_sampler_take(&done->numbers, group, round_size, share, &count);
  if (status != GANGWAY_OK) return status;
  int64_t found = 0;
  for (size_t at = 0; at < count; ++at) found += is_prime(share[at]);
  status = gangway_allreduce(group, &found, 1, GANGWAY_INT64, GANGWAY_SUM, NULL);
  if (status != GANGWAY_OK) return status;
  done->primes += found;
  return gangway_commit(worker, &(gangway_bytes){done, sizeof *done}, 1, false, NULL);
}

static gangway_status run_generation(gangway_worker* worker, gangway_group* group, struct progress* done) {
  printf("process %d is rank %d of %d\n", (int)getpid(), gangway_rank(group), gangway_size(group));
  fflush(stdout);
  gangway_bytes committed;
  gangway_status status = gangway_restore(worker, &committed);
  if (status == GANGWAY_OK) memcpy(done, committed.data, sizeof *done);
  while (status == GANGWAY_OK && gangway_sampler_epoch(&done->numbers) == 0) status = count_round(worker, group, done);
  return status;
}

int main(int argc, char** argv) {
  struct progress done = {.primes = 0};
  gangway_worker* worker = NULL;
  gangway_group* group = NULL;
  int rank = 0;
  gangway_status status = gangway_sampler_init(&done.numbers, argc > 1 ? atoll(argv[1]) : 1000000, 0, false);
  if (status == GANGWAY_OK) status = gangway_join(&(gangway_bytes){&done, sizeof done}, 1, NULL, &worker);
  while (status == GANGWAY_OK && (status = gangway_next_generation(worker, INFINITY, &group)) == GANGWAY_OK) {
    rank = gangway_rank(group);
    status = gangway_end_generation(worker, run_generation(worker, group, &done), NULL);
  }
  if (status == GANGWAY_FINISHED && rank == 0) printf("%lld primes\n", (long long)done.primes);
  if (status > GANGWAY_OK) fprintf(stderr, "%s\n", gangway_error_message());
  gangway_leave(worker);
  return status > GANGWAY_OK;
}
