#include "handlers/archive/sandbox.h"

#include "base/budget.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Holds the parser's name, its bytes of memory and its seconds. */
#define ORDER_VARIABLE "ROBOSOLVE_SANDBOX"

enum {
    EXIT_REFUSED = 3,
    EXIT_OUT_OF_MEMORY = 4,
    WALL_TIME_FACTOR = 20, /* for a parser that hangs without computing */
    MESSAGE_LIMIT = 700
};

static bool write_all(int file, const Buffer *content) {
    for (size_t done = 0; done < content->size;) {
        ssize_t count = write(file, content->data + done, content->size - done);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool read_all(int file, Buffer *out) {
    off_t size = lseek(file, 0, SEEK_END);
    char *end = size >= 0 ? buffer_reserve(out, (size_t)size) : NULL;
    bool whole = end && pread(file, end, (size_t)size, 0) == size;
    if (whole)
        buffer_end_at(out, end + size);
    return whole;
}

static void set_limit(int resource, size_t value) {
    setrlimit(resource, &(struct rlimit){value, value + (resource == RLIMIT_CPU)});
}

/* The limit on data counts what the libraries, and any sanitizer, have mapped already. */
static size_t mapped_data(void) {
    Buffer status = {0};
    buffer_append_file(&status, "/proc/self/status");
    const char *line = strstr(buffer_text(&status), "VmData:");
    size_t size = line ? strtoull(line + strlen("VmData:"), NULL, 10) * KIB : 0;
    buffer_free(&status);
    return size;
}

void sandbox_enter_if_asked(const char *name, SandboxParser *parser) {
    char *order = getenv(ORDER_VARIABLE);
    size_t length = strlen(name);
    if (!order || strncmp(order, name, length) != 0 || order[length] != ' ')
        return;
    size_t memory = strtoull(order + length, &order, 10), seconds = strtoull(order, NULL, 10);
    Buffer input = {0}, output = {0};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    set_limit(RLIMIT_DATA, mapped_data() + memory);
    set_limit(RLIMIT_CPU, seconds);
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_NOFILE, 0);
    alarm((unsigned)seconds * WALL_TIME_FACTOR);
    if (!read_all(STDIN_FILENO, &input))
        _exit(EXIT_OUT_OF_MEMORY);
    bool accepted = parser(input.data, input.size, &output);
    /* The input's file takes the answer, since a library may print to standard output. */
    bool delivered = !output.failed && ftruncate(STDIN_FILENO, 0) == 0 &&
                     lseek(STDIN_FILENO, 0, SEEK_SET) == 0 && write_all(STDIN_FILENO, &output);
    _exit(!delivered ? EXIT_OUT_OF_MEMORY : accepted ? EXIT_SUCCESS : EXIT_REFUSED);
}

/* The child's wait status, or -1 if it did not start. It gets none of the daemon's secrets. */
static int spawn_and_wait(const char *parser, SandboxLimits limits, int file) {
    char order[128], libraries[PATH_MAX];
    snprintf(order, sizeof order, ORDER_VARIABLE "=%s %zu %d", parser, limits.memory,
             limits.cpu_seconds);
    const char *library_path = getenv("LD_LIBRARY_PATH");
    snprintf(libraries, sizeof libraries, "LD_LIBRARY_PATH=%s", library_path ? library_path : "");
    char *environment[] = {order, "OPENBLAS_NUM_THREADS=1", library_path ? libraries : NULL, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, file, STDIN_FILENO);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status = -1;
    if (posix_spawn(&child, "/proc/self/exe", &actions, NULL, (char *[]){"robosolve", NULL},
                    environment) == 0)
        while (waitpid(child, &status, 0) < 0 && errno == EINTR)
            continue;
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

static void explain(Call *call, const char *subject, SandboxLimits limits, int status, int file) {
    char message[MESSAGE_LIMIT + 1] = "";
    int signal = status >= 0 && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    int code = status >= 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (status < 0)
        call_fail(call, STATUS_BUSY, "the server could not start a process to read %s; try again",
                  subject);
    else if (code == EXIT_REFUSED && pread(file, message, MESSAGE_LIMIT, 0) > 0)
        call_fail(call, STATUS_INVALID, "%s", message);
    else if (signal == SIGXCPU || signal == SIGALRM)
        call_fail(call, STATUS_INVALID, "%s is damaged or too complex: reading it took over %d s",
                  subject, limits.cpu_seconds);
    else
        call_fail(call, STATUS_INVALID, "%s is damaged, or needs more than %zu MiB to read",
                  subject, limits.memory / MIB);
}

bool sandbox_run(Call *call, const char *parser, const char *subject, const Buffer *input,
                 SandboxLimits limits, Buffer *output) {
    limits.memory = MIN(limits.memory, budget_limit() / 2);
    if (!call_ok(call) || input->failed || !budget_reserve(limits.memory))
        return call_out_of_memory(call);
    int file = memfd_create("sandbox", MFD_CLOEXEC);
    int status = file >= 0 && write_all(file, input) ? spawn_and_wait(parser, limits, file) : -1;
    budget_release(limits.memory);
    if (status != 0)
        explain(call, subject, limits, status, file);
    else if (!read_all(file, output))
        call_out_of_memory(call);
    if (file >= 0)
        close(file);
    return call_ok(call);
}
