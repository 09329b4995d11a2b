// Gangway's C interface: process groups, elastic workers and the sampler. No exception crosses it. See docs/c.md.
#ifndef GANGWAY_H
#define GANGWAY_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The positive values are errors, and equal those of `gangway::errc`.
typedef enum gangway_status {
  GANGWAY_DISMISSED = -4,      ///< The worker is out of the job without having failed. Exit with 0, and save nothing.
  GANGWAY_FINISHED = -3,       ///< Every member of one generation has finished the work.
  GANGWAY_ROSTER_CHANGE = -2,  ///< The commit has succeeded, and was this generation's last.
  GANGWAY_PENDING = -1,        ///< The time has passed. Nothing has failed, so wait again.
  GANGWAY_OK = 0,
  GANGWAY_INVALID_ARGUMENT,
  GANGWAY_OUT_OF_RANGE,
  GANGWAY_BAD_INPUT,
  GANGWAY_UNSUPPORTED,
  GANGWAY_SYSTEM,
  GANGWAY_TIMED_OUT,
  GANGWAY_PEER_LOST,
  GANGWAY_MISMATCH,
  GANGWAY_REVOKED,
  GANGWAY_UNAUTHORIZED,
  GANGWAY_PROTOCOL,
  GANGWAY_JOB_FAILED,
  GANGWAY_IO
} gangway_status;

/// The calling thread's last error. The text is valid until its next.
const char* gangway_error_message(void);

/// The rank to blame for that error, or -1.
int gangway_error_rank(void);

// ---- Groups

typedef struct gangway_group gangway_group;

/// Forms a group of fixed size from the processes of a launcher, or of this process alone if it has none.
gangway_status gangway_group_join(double timeout_seconds, gangway_group** group);

/// Makes a subgroup of these ranks, in this order. Only they call it.
gangway_status gangway_subgroup(gangway_group* group, const int* ranks, size_t count, gangway_group** subgroup);

/// Frees a group that one of those two has made, whatever it returns. It fails if the members' last calls differed.
gangway_status gangway_group_free(gangway_group* group);

int gangway_rank(const gangway_group* group);
int gangway_size(const gangway_group* group);
uint64_t gangway_generation(const gangway_group* group);

/// Sets how long each later call on this group may take.
gangway_status gangway_set_timeout(gangway_group* group, double seconds);

/// Makes every current and later call fail, on every member.
gangway_status gangway_revoke(gangway_group* group, const char* reason);

/// Returns the error that has revoked the group, or GANGWAY_OK if there is none within this time.
gangway_status gangway_wait_for_failure(gangway_group* group, double seconds);

// ---- Calls
//
// Each blocks if `started` is NULL. Otherwise it stores a request there, and its buffers must stay alive and untouched
// until that is done. A `size` is in bytes, and a `count` in elements. Both are of one member's part.

typedef struct gangway_request gangway_request;

typedef enum gangway_type {
  GANGWAY_INT8,
  GANGWAY_UINT8,
  GANGWAY_INT16,
  GANGWAY_INT32,
  GANGWAY_UINT32,
  GANGWAY_INT64,
  GANGWAY_UINT64,
  GANGWAY_FLOAT16,
  GANGWAY_BFLOAT16,
  GANGWAY_FLOAT32,
  GANGWAY_FLOAT64
} gangway_type;

typedef enum gangway_reduction {
  GANGWAY_SUM,
  GANGWAY_AVG,  ///< Only for floating-point types.
  GANGWAY_PRODUCT,
  GANGWAY_MIN,
  GANGWAY_MAX,
  GANGWAY_BIT_AND,  ///< These three only for integers.
  GANGWAY_BIT_OR,
  GANGWAY_BIT_XOR
} gangway_reduction;

/// As the sender of a receive or a probe: whichever member sends first.
#define GANGWAY_ANYONE INT_MIN

typedef struct gangway_received {
  int from;
  size_t size;
} gangway_received;

gangway_status gangway_barrier(gangway_group* group, gangway_request** started);
gangway_status gangway_broadcast(gangway_group* group, void* data, size_t size, int root, gangway_request** started);
gangway_status gangway_allreduce(gangway_group* group, void* data, size_t count, gangway_type type,
                                 gangway_reduction how, gangway_request** started);
gangway_status gangway_reduce(gangway_group* group, void* data, size_t count, gangway_type type, gangway_reduction how,
                              int root, gangway_request** started);
gangway_status gangway_reduce_scatter(gangway_group* group, const void* all, void* own, size_t count, gangway_type type,
                                      gangway_reduction how, gangway_request** started);
gangway_status gangway_allgather(gangway_group* group, const void* own, void* all, size_t size,
                                 gangway_request** started);

/// In these two, only the root's `all` is used.
gangway_status gangway_gather(gangway_group* group, const void* own, void* all, size_t size, int root,
                              gangway_request** started);
gangway_status gangway_scatter(gangway_group* group, const void* all, void* own, size_t size, int root,
                               gangway_request** started);

gangway_status gangway_all_to_all(gangway_group* group, const void* outgoing, void* incoming, size_t size,
                                  gangway_request** started);

/// Each list has one size for each rank. `incoming` is filled by the `gangway_wait` that finds the call done.
gangway_status gangway_all_to_all_uneven(gangway_group* group, const void* outgoing, const size_t* outgoing_sizes,
                                         void* incoming, const size_t* incoming_sizes, gangway_request** started);

gangway_status gangway_send(gangway_group* group, int to, const void* data, size_t size, int tag,
                            gangway_request** started);

/// The message may be shorter than the room. `received` may be NULL, and is otherwise filled as `incoming` is above.
gangway_status gangway_receive(gangway_group* group, int from, void* room, size_t size, int tag,
                               gangway_received* received, gangway_request** started);

/// Waits for a message, but leaves it to be received.
gangway_status gangway_probe(gangway_group* group, int from, int tag, gangway_received* received,
                             gangway_request** started);

/// Returns the call's status, or GANGWAY_PENDING after this time. Only one thread may use a request at a time.
gangway_status gangway_wait(gangway_request* request, double seconds);

/// Cancels a receive or probe that no message has matched, and waits for any other call.
void gangway_request_free(gangway_request* request);

// ---- Elastic workers

typedef struct gangway_worker gangway_worker;

typedef struct gangway_bytes {
  const void* data;
  size_t size;
} gangway_bytes;

/// Zeros give the defaults.
typedef struct gangway_state_options {
  const char* folder;       ///< Where checkpoints are written and read. By default there are none.
  double interval_seconds;  ///< A commit is written if the last checkpoint is this old. By default 60.
  const char* identity;     ///< What the state is of. A checkpoint of something else is refused.
  bool take_rank_0;         ///< If the members commit different bytes, take rank 0's instead of failing.
} gangway_state_options;

/// Starts to join this process's job: that of `gangway run` or of another launcher, or else one of its own. The state
/// of a new job is rank 0's `parts`, end to end. `options` may be NULL. A process can join once.
gangway_status gangway_join(const gangway_bytes* parts, size_t count, const gangway_state_options* options,
                            gangway_worker** worker);

/// Waits for the next generation. With GANGWAY_OK, `group` is valid until `gangway_end_generation`. Otherwise it
/// returns GANGWAY_PENDING after this time, GANGWAY_FINISHED, GANGWAY_DISMISSED, or the error that ended this worker.
gangway_status gangway_next_generation(gangway_worker* worker, double seconds, gangway_group** group);

/// `outcome` is GANGWAY_OK if the work is finished, and otherwise the status that has stopped it. A roster change or a
/// lost member leads to another generation. Any other error fails this worker, with `message`, or else with the
/// calling thread's last error.
gangway_status gangway_end_generation(gangway_worker* worker, gangway_status outcome, const char* message);

/// In a generation: gives the newest commit, which is the same on all members. It is valid until the next call that
/// takes this worker.
gangway_status gangway_restore(gangway_worker* worker, gangway_bytes* state);

/// A collective. Saves a copy of the parts, end to end, which counts only if every member reaches this call. If
/// `durable` is set, it also waits for a checkpoint of them.
gangway_status gangway_commit(gangway_worker* worker, const gangway_bytes* parts, size_t count, bool durable,
                              gangway_request** started);

/// Makes the worker leave at its next commit, to be replaced. Any thread may call it, but no signal handler.
gangway_status gangway_preempt(gangway_worker* worker);

/// Leaves the job now, saves the last commit if there is a folder, and frees the worker.
void gangway_leave(gangway_worker* worker);

// ---- The sampler

/// A position in the items 0 to count - 1, epoch after epoch. Copy it, and commit its bytes with the results.
typedef struct gangway_sampler {
  int64_t opaque[6];
} gangway_sampler;

gangway_status gangway_sampler_init(gangway_sampler* sampler, int64_t count, uint64_t seed, bool shuffle);

/// Takes the next `round_size` items of the epoch, or what is left of it, for the whole group. It sends nothing. This
/// member's share goes to `items`, which needs room for `round_size / size + 1`, and its length to `count`.
gangway_status gangway_sampler_take(gangway_sampler* sampler, const gangway_group* group, int64_t round_size,
                                    int64_t* items, size_t* count);

/// The epoch of the next round, from 0, and how many of its items the group has taken.
int64_t gangway_sampler_epoch(const gangway_sampler* sampler);
int64_t gangway_sampler_taken(const gangway_sampler* sampler);

#ifdef __cplusplus
}
#endif

#endif
