#include "server/remote/broker.h"

#include "base/log.h"
#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>

#define STREAM "ROBOSOLVE"
#define SUBJECT_PREFIX "robosolve.runs."

enum {
    REQUEST_TIMEOUT_MS = 3000,
    PULL_TIMEOUT_MS = 500,
    SUBJECT_SIZE = sizeof SUBJECT_PREFIX + QUEUE_NAME_SIZE
};

static const int64_t message_lifetime_ns = INT64_C(60) * 1000000000;
static const int64_t unused_queue_lifetime_ns = INT64_C(3600) * 1000000000;

bool broker_check_url(const char *url) {
    natsOptions *options = NULL;
    bool has_scheme = strncmp(url, "nats://", 7) == 0 || strncmp(url, "tls://", 6) == 0;
    bool valid = (has_scheme || !strstr(url, "://")) && natsOptions_Create(&options) == NATS_OK &&
                 natsOptions_SetURL(options, url) == NATS_OK;
    natsOptions_Destroy(options);
    return valid || log_error("--nats takes a URL such as nats://HOST:4222 or tls://HOST:4222");
}

static const char *subject_of(const Broker *broker, char subject[SUBJECT_SIZE]) {
    snprintf(subject, SUBJECT_SIZE, SUBJECT_PREFIX "%s", broker->queue);
    return subject;
}

static void disconnect(Broker *broker) {
    natsConnection_Close(broker->connection);
    natsSubscription_Destroy(broker->subscription);
    jsCtx_Destroy(broker->jetstream);
    natsConnection_Destroy(broker->connection);
    broker->subscription = NULL;
    broker->jetstream = NULL;
    broker->connection = NULL;
}

static bool settle(Broker *broker, natsStatus status, const char *advice) {
    if (status != NATS_OK) {
        if (!broker->complained)
            log_error("cannot use the broker: %s%s", natsStatus_GetText(status),
                      natsConnection_IsClosed(broker->connection) ? "" : advice);
        disconnect(broker);
    }
    broker->complained = status != NATS_OK;
    return status == NATS_OK;
}

/* Callers retry by themselves, so the library's reconnection is left off. */
static natsStatus connect_once(Broker *broker) {
    if (broker->connection)
        return natsConnection_IsClosed(broker->connection) ? NATS_CONNECTION_CLOSED : NATS_OK;
    natsOptions *options = NULL;
    natsStatus status = natsOptions_Create(&options);
    if (status == NATS_OK) {
        natsOptions_SetURL(options, broker->url);
        natsOptions_SetName(options, "robosolve");
        natsOptions_SetAllowReconnect(options, false);
        natsOptions_SetSendAsap(options, true);
        natsOptions_SetWriteDeadline(options, REQUEST_TIMEOUT_MS);
        natsOptions_SetPingInterval(options, REQUEST_TIMEOUT_MS);
        if (strncmp(broker->url, "tls://", 6) == 0)
            status = natsOptions_SetSecure(options, true);
    }
    if (status == NATS_OK && strncmp(broker->url, "tls://", 6) == 0 && *broker->certificates)
        status = natsOptions_LoadCATrustedCertificates(options, broker->certificates);
    if (status == NATS_OK)
        status = natsConnection_Connect(&broker->connection, options);
    natsOptions_Destroy(options);
    return status != NATS_OK ? status
                             : natsConnection_JetStream(&broker->jetstream, broker->connection,
                                                        &(jsOptions){.Wait = REQUEST_TIMEOUT_MS});
}

static natsStatus make_queue(Broker *broker) {
    jsStreamConfig stream;
    jsStreamConfig_Init(&stream);
    stream.Name = STREAM;
    stream.Subjects = (const char *[]){SUBJECT_PREFIX "*"};
    stream.SubjectsLen = 1;
    stream.Retention = js_WorkQueuePolicy;
    stream.MaxAge = message_lifetime_ns;
    /* A stream that is there already keeps whatever settings its operator has given it. */
    jsErrCode error = 0;
    natsStatus status = js_AddStream(NULL, broker->jetstream, &stream, NULL, &error);
    status = error == JSStreamNameExistErr ? NATS_OK : status;

    jsConsumerConfig consumer;
    char subject[SUBJECT_SIZE];
    jsConsumerConfig_Init(&consumer);
    consumer.Durable = broker->queue;
    consumer.FilterSubject = subject_of(broker, subject);
    consumer.AckPolicy = js_AckExplicit;
    consumer.InactiveThreshold = unused_queue_lifetime_ns;
    return status != NATS_OK
               ? status
               : js_AddConsumer(NULL, broker->jetstream, STREAM, &consumer, NULL, NULL);
}

bool broker_keep_queue(Broker *broker) {
    natsStatus status = connect_once(broker);
    jsConsumerInfo *info = NULL;
    jsErrCode error = 0;
    if (status == NATS_OK)
        status = js_GetConsumerInfo(&info, broker->jetstream, STREAM, broker->queue, NULL, &error);
    jsConsumerInfo_Destroy(info);
    if (error == JSStreamNotFoundErr || error == JSConsumerNotFoundErr)
        status = make_queue(broker);
    return settle(broker, status, "; is JetStream on (nats-server -js)?");
}

bool broker_publish(Broker *broker, int64_t run_id) {
    char subject[SUBJECT_SIZE], digits[NUMBER_TEXT_MAX];
    int length = (int)(number_format_integer(digits, run_id) - digits);
    return settle(broker,
                  js_Publish(NULL, broker->jetstream, subject_of(broker, subject), digits, length,
                             NULL, NULL),
                  "");
}

bool broker_join_queue(Broker *broker, const char *queue) {
    if (strcmp(broker->queue, queue) != 0)
        disconnect(broker);
    COPY_TEXT(broker->queue, queue);
    natsStatus status = connect_once(broker);
    char subject[SUBJECT_SIZE];
    if (status == NATS_OK && !broker->subscription)
        status = js_PullSubscribe(&broker->subscription, broker->jetstream,
                                  subject_of(broker, subject), queue, NULL,
                                  &(jsSubOptions){.Stream = STREAM, .Consumer = queue}, NULL);
    return settle(broker, status, "; does the daemon use the same one?");
}

/* Acknowledged at once: the daemon offers a run again if no claim follows. */
int64_t broker_pull(Broker *broker) {
    natsMsgList list = {0};
    natsStatus status =
        natsSubscription_Fetch(&list, broker->subscription, 1, PULL_TIMEOUT_MS, NULL);
    int64_t run_id = 0;
    if (list.Count) {
        natsMsg_Ack(list.Msgs[0], NULL);
        if (natsMsg_GetDataLength(list.Msgs[0]))
            run_id = strtoll(natsMsg_GetData(list.Msgs[0]), NULL, 10);
    }
    natsMsgList_Destroy(&list);
    if (status != NATS_TIMEOUT)
        settle(broker, status, "");
    return run_id;
}

void broker_close(Broker *broker) {
    disconnect(broker);
    nats_CloseAndWait(REQUEST_TIMEOUT_MS);
}
