#include "tests/remote/cluster.h"

#include "server/http/tokens.h"

#include <fcntl.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *log_path(const Cluster *cluster, const char *name, size_t index) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s%zu.log", cluster->daemon->folder, name, index);
    return path;
}

static pid_t spawn(const char *const *arguments, const char *token, const char *log_file) {
    int log = open(log_file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log, STDERR_FILENO);
        setenv("ROBOSOLVE_TOKEN", token, true);
        execvp(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    close(log);
    return pid;
}

static int reap(pid_t *pid, int signal) {
    int status = 0;
    kill(*pid, signal);
    waitpid(*pid, &status, 0);
    *pid = 0;
    return status;
}

void broker_start(Cluster *cluster, bool forgets) {
    static const char debian_path[] = "/usr/sbin/nats-server"; /* not on a user's PATH */
    static const char announcement[] = "client connections on 127.0.0.1:";
    char port[16], store[PATH_MAX];
    snprintf(port, sizeof port, "%d", cluster->broker_port ? cluster->broker_port : -1);
    snprintf(store, sizeof store, "%s/broker%d", cluster->daemon->folder, forgets);
    cluster->broker = spawn(
        (const char *[]){access(debian_path, X_OK) == 0 ? debian_path : "nats-server", "-js", "-a",
                         "127.0.0.1", "-p", port, "-sd", store, *cluster->key ? "--tls" : NULL,
                         "--tlscert", cluster->certificate, "--tlskey", cluster->key, NULL},
        "", log_path(cluster, "broker", 0));
    cluster->broker_port = 0;
    for (int64_t since = 0; !cluster->broker_port; wait_briefly(&since, "the broker")) {
        Buffer log = read_file(log_path(cluster, "broker", 0));
        const char *line = strstr(buffer_text(&log), announcement);
        if (line && strstr(line, "Server is ready"))
            cluster->broker_port = (int)strtol(line + strlen(announcement), NULL, 10);
        else if (waitpid(cluster->broker, NULL, WNOHANG) != 0)
            fail_msg("nats-server did not start: %s", buffer_text(&log));
        buffer_free(&log);
    }
}

void broker_kill(Cluster *cluster) {
    reap(&cluster->broker, SIGKILL);
}

void await_broker(Cluster *cluster, const char *state) {
    for (int64_t since = 0;
         strcmp(text_at(expect_ok(http_get(cluster->daemon, "/v1/workers")), "broker"), state) !=
         0;)
        wait_briefly(&since, "the daemon to notice the broker");
}

static void add_token(const Cluster *cluster, char *text, Principal principal) {
    token_generate(text);
    assert_true(tokens_add(cluster->daemon->data, text, &principal));
}

int cluster_setup(void **state) {
    Cluster *cluster = *state = calloc(1, sizeof *cluster);
    assert_true(cluster && sodium_init() >= 0);
    Daemon *daemon = cluster->daemon = daemon_create(cluster->flags);
    assert_int_equal(mkdir(daemon->data, 0700), 0);
    add_token(cluster, cluster->alice, (Principal){"alice", ROLE_USER});
    add_token(cluster, cluster->bob, (Principal){"bob", ROLE_USER});
    add_token(cluster, cluster->worker_token, (Principal){"rack", ROLE_WORKER});
    daemon->token = cluster->alice;
    broker_start(cluster, false);
    snprintf(cluster->broker_url, sizeof cluster->broker_url, "--nats=nats://127.0.0.1:%d",
             cluster->broker_port);
    cluster->flags[0] = cluster->broker_url;
    cluster->flags[1] = "--workers=1";
    daemon_start(daemon);
    await_broker(cluster, "up");
    return 0;
}

int cluster_teardown(void **state) {
    Cluster *cluster = *state;
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        if (cluster->workers[i] && worker_stop(cluster, i, SIGTERM) != 0) {
            Buffer log = worker_log(cluster, i);
            fprintf(stderr, "worker %zu did not end well:\n%s", i, buffer_text(&log));
            exit(EXIT_FAILURE);
        }
    }
    if (cluster->broker)
        broker_kill(cluster);
    daemon_teardown((void **)&cluster->daemon);
    free(cluster);
    return 0;
}

void cluster_restart_daemon(Cluster *cluster, int signal, const char *flag) {
    snprintf(cluster->listen, sizeof cluster->listen, "--listen=127.0.0.1:%d",
             cluster->daemon->port);
    cluster->flags[2] = cluster->listen;
    cluster->flags[3] = flag;
    assert_int_equal(daemon_stop(cluster->daemon, signal), signal == SIGTERM ? 0 : signal);
    daemon_start(cluster->daemon);
}

void worker_spawn(Cluster *cluster, size_t index, const char *token) {
    char server[48];
    snprintf(server, sizeof server, "--server=%s:%d",
             *cluster->key ? "https://localhost" : "http://127.0.0.1", cluster->daemon->port);
    cluster->workers[index] = spawn((const char *[]){daemon_program, "worker", cluster->broker_url,
                                                     server, "--workers=1", NULL},
                                    token, log_path(cluster, "worker", index));
}

void await_slots(Cluster *cluster, int slots) {
    for (int64_t since = 0;; wait_briefly(&since, "workers to come or go")) {
        json_t *list = expect_ok(http_get(cluster->daemon, "/v1/workers"));
        double sum = 0;
        for (size_t i = 0; json_at(list, "workers.%zu", i); i++)
            sum += number_at(list, "workers.%zu.slots", i);
        if (sum == slots)
            return;
    }
}

void worker_start(Cluster *cluster, size_t index) {
    worker_spawn(cluster, index, cluster->worker_token);
    int count = 0;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        count += cluster->workers[i] != 0;
    await_slots(cluster, count);
}

int worker_stop(Cluster *cluster, size_t index, int signal) {
    return reap(&cluster->workers[index], signal);
}

Buffer worker_log(const Cluster *cluster, size_t index) {
    return read_file(log_path(cluster, "worker", index));
}

bool ran_on(const Cluster *cluster, const json_t *run, size_t index) {
    char process[24];
    snprintf(process, sizeof process, "-%d-", cluster->workers[index]);
    return strstr(text_at(run, "worker"), process);
}

void submit(Cluster *cluster, const char *path, const char *body, char id[ID_SIZE]) {
    char json[512];
    COPY_TEXT(json, body);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    const Reply *reply =
        http_send(cluster->daemon, "POST", path, "Prefer: respond-async", json, strlen(json));
    copy_cut_to_fit(id, ID_SIZE, text_at(expect_ok(reply), "run_id"));
}

json_t *get_run(Cluster *cluster, const char *id) {
    return expect_ok(http_get(cluster->daemon, "/v1/runs/%s", id));
}

json_t *await_positive(Cluster *cluster, const char *id, const char *member) {
    for (int64_t since = 0;; wait_briefly(&since, member)) {
        json_t *run = get_run(cluster, id);
        assert_true(json_is_null(json_at(run, "finished_at")));
        if (number_at(run, "%s", member) > 0)
            return run;
    }
}

json_t *await_success(Cluster *cluster, const char *id) {
    json_t *run = daemon_await_run(cluster->daemon, id)->json;
    assert_string_equal(text_at(run, "status"), "succeeded");
    return run;
}
