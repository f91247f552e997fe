/* A real nats-server on loopback, a daemon that uses it, and worker processes. */
#pragma once

#include "tests/support/daemon.h"

enum {
    MAX_WORKERS = 3,
    ID_SIZE = 24
};

/* Lasts long enough to be interrupted, and stores the model `tracker`. */
#define SLOW_TRAINING "{'name':'tracker','trajectories':['circle'],'runs':100,'epochs':30}"
/* Outlasts any test. */
#define ENDLESS_TRAINING "{'name':'tracker','trajectories':['circle'],'runs':1000,'epochs':500}"
#define SHORT_STUDY "{'experiments':['circle_noise_0.01'],'controllers':['rk4'],'seeds':2}"

typedef struct {
    Daemon *daemon; /* calls with `alice` unless a test changes its token */
    const char *flags[12];
    char broker_url[48], listen[32];
    char alice[64], bob[64], worker_token[64];
    char certificate[128], key[128]; /* when set, the broker and the daemon speak TLS */
    int broker_port;
    pid_t broker, workers[MAX_WORKERS];
} Cluster;

/* cmocka fixtures: the broker is up, and no worker is started. The teardown fails unless the daemon
 * and the workers exit with 0. */
int cluster_setup(void **state);
int cluster_teardown(void **state);
#define CLUSTER_TEST(test) cmocka_unit_test_setup_teardown(test, cluster_setup, cluster_teardown)

/* A restart keeps the port, and what the broker stored unless it `forgets`. */
void broker_start(Cluster *cluster, bool forgets);
void broker_kill(Cluster *cluster);
/* Waits until the daemon calls the broker "up" or "down". */
void await_broker(Cluster *cluster, const char *state);

/* Restarts the daemon on its port, with one more flag unless that is NULL. */
void cluster_restart_daemon(Cluster *cluster, int signal, const char *flag);

/* A worker with one slot. The first returns at once, and the second when it is ready for runs. */
void worker_spawn(Cluster *cluster, size_t index, const char *token);
void worker_start(Cluster *cluster, size_t index);
/* Returns the wait status. Signal 0 only waits. */
int worker_stop(Cluster *cluster, size_t index, int signal);
Buffer worker_log(const Cluster *cluster, size_t index);
/* Whether the run's `worker` is that process. */
bool ran_on(const Cluster *cluster, const json_t *run, size_t index);
void await_slots(Cluster *cluster, int slots);

/* In the body, ' stands for ". */
void submit(Cluster *cluster, const char *path, const char *body, char id[ID_SIZE]);
json_t *get_run(Cluster *cluster, const char *id);
/* Waits until the member of a run that is still under way is above 0. */
json_t *await_positive(Cluster *cluster, const char *id, const char *member);
json_t *await_success(Cluster *cluster, const char *id);
