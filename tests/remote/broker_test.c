/* Brokers as their operators set them up. */
#include "tests/remote/cluster.h"

#include <nats/nats.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void a_stream_that_its_operator_has_changed_is_used_as_it_is(void **state) {
    Cluster *cluster = *state;
    natsConnection *connection;
    jsCtx *jetstream;
    jsStreamInfo *stream;
    assert_int_equal(natsConnection_ConnectTo(&connection, strchr(cluster->broker_url, '=') + 1),
                     NATS_OK);
    assert_int_equal(natsConnection_JetStream(&jetstream, connection, NULL), NATS_OK);
    assert_int_equal(js_GetStreamInfo(&stream, jetstream, "ROBOSOLVE", NULL, NULL), NATS_OK);
    stream->Config->MaxAge *= 10;
    assert_int_equal(js_UpdateStream(NULL, jetstream, stream->Config, NULL, NULL), NATS_OK);
    jsStreamInfo_Destroy(stream);
    jsCtx_Destroy(jetstream);
    natsConnection_Destroy(connection);
    nats_CloseAndWait(0);

    cluster_restart_daemon(cluster, SIGTERM, NULL);
    await_broker(cluster, "up");
    worker_start(cluster, 0);
    char id[ID_SIZE];
    submit(cluster, "/v1/nmpc/study", SHORT_STUDY, id);
    assert_true(ran_on(cluster, await_success(cluster, id), 0));
}

static void the_given_certificate_is_trusted_for_the_broker(void **state) {
    Cluster *cluster = *state;
    Daemon *daemon = cluster->daemon;
    snprintf(cluster->certificate, sizeof cluster->certificate, "%s/cert.pem", daemon->folder);
    snprintf(cluster->key, sizeof cluster->key, "%s/key.pem", daemon->folder);
    char command[1024];
    snprintf(command, sizeof command,
             "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
             " -addext subjectAltName=DNS:localhost -out %s -keyout %s 2>/dev/null",
             cluster->certificate, cluster->key);
    assert_int_equal(system(command), 0);
    broker_kill(cluster);
    broker_start(cluster, true);
    snprintf(cluster->broker_url, sizeof cluster->broker_url, "--nats=tls://localhost:%d",
             cluster->broker_port);
    daemon->flags = (const char *[]){cluster->broker_url, "--tls-cert", cluster->certificate,
                                     "--tls-key",         cluster->key, NULL};
    daemon_restart(daemon);
    setenv("ROBOSOLVE_TLS_CERT", cluster->certificate, true);
    worker_spawn(cluster, 0, cluster->worker_token);
    unsetenv("ROBOSOLVE_TLS_CERT");
    snprintf(command, sizeof command,
             "curl -s --noproxy '*' --cacert %s -H 'Authorization: Bearer %s' "
             "https://localhost:%d/v1/workers"
             " | grep -q 'slots.:1.*broker.:.up'",
             cluster->certificate, cluster->alice, daemon->port);
    for (int64_t since = 0; system(command) != 0;)
        wait_briefly(&since, "a worker to reach the broker");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(a_stream_that_its_operator_has_changed_is_used_as_it_is),
        CLUSTER_TEST(the_given_certificate_is_trusted_for_the_broker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
