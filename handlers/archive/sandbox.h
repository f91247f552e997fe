/* Runs a parser in a child process, so that a bad file cannot crash or stall the daemon. The child
 * is this executable started afresh. It has limits on memory and CPU time, and can open no file.
 *
 *     static bool decode_image(const char *input, size_t size, Buffer *output) { ... }
 *     SANDBOX_PARSER(decode_image)
 *     ...
 *     sandbox_run(call, "decode_image", "the image", &input, (SandboxLimits){...}, &output)
 *
 * A start costs some tens of milliseconds, so give one child all the files of an upload, and keep
 * its result in `call->derived`. Check the output's sizes before trusting them. */
#pragma once

#include "handlers/requests/call.h"

/* `input` is followed by a NUL. False refuses it, with a whole message for the user as the output.
 */
typedef bool SandboxParser(const char *input, size_t size, Buffer *output);

typedef struct {
    size_t memory; /* bytes, which count against the budget meanwhile; cut to half of that */
    int cpu_seconds;
} SandboxLimits;

/* Appends the parser's output. False with a problem, which speaks of the input as `subject`. */
bool sandbox_run(Call *call, const char *parser, const char *subject, const Buffer *input,
                 SandboxLimits limits, Buffer *output);

/* In a child that was started for this parser, runs it in place of main. */
#define SANDBOX_PARSER(function)                                                                   \
    __attribute__((constructor)) static void enter_##function(void) {                              \
        sandbox_enter_if_asked(#function, function);                                               \
    }
void sandbox_enter_if_asked(const char *name, SandboxParser *parser);
