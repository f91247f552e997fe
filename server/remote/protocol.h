/* What a daemon and its workers say to each other.
 *
 * The broker carries only run ids. A worker that takes one claims the run over HTTP, under a random
 * lease number, and gets its inputs. Its heartbeats renew the lease, and it sends the outcome under
 * the same number. The daemon alone knows who holds a run, so a message that the broker loses or
 * delivers twice does no harm.
 *
 * Inputs and outcomes may be large or binary, so they travel as netstrings ("5:hello,").
 * Inputs: operation, time limit in microseconds, pins, Content-Type, query, body; then for each
 * resource its collection, name, version, Content-Type, query and body.
 * Outcome: lease, Ending, compute time in microseconds, the problem's status, field and detail,
 * warnings, reply, model. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

#define MAX_LEASE (INT64_C(1) << 53)

enum {
    HEARTBEAT_INTERVAL_US = 250000,
    LEASE_US = 5000000,
    MAX_SLOTS = 1024,
    QUEUE_NAME_SIZE = 17
};

typedef enum {
    ENDING_JSON,
    ENDING_BINARY,
    ENDING_PROBLEM,
    ENDING_TIME_LIMIT,
    ENDING_DECLINED, /* the daemon is to run it itself */
    ENDING_COUNT
} Ending;

void part_write(Buffer *out, const void *bytes, size_t size);
void part_write_text(Buffer *out, const char *text);
void part_write_buffer(Buffer *out, const Buffer *content);
void part_write_integer(Buffer *out, int64_t value);

/* Reads in place, and turns each part's comma into a NUL. After a failure, parts are empty. */
typedef struct {
    char *next, *end;
    bool failed;
} PartReader;

PartReader part_reader(Buffer *message);
/* `size` may be NULL. */
const char *part_read(PartReader *reader, size_t *size);
void part_read_buffer(PartReader *reader, Buffer *out);
/* From 0 to `most`. */
int64_t part_read_integer(PartReader *reader, int64_t most);
