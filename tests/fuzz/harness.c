#include "tests/fuzz/harness.h"

#include "base/budget.h"
#include "base/clock.h"
#include "base/embedded.h"
#include "handlers/requests/csv_reply.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#define UPLOAD_NAME "fuzzed"

enum {
    MAX_COST_US = 3000,
    MAX_EXAMPLES = 128
};

static ResourceIndex *resources;
static Example examples[MAX_EXAMPLES + 1];

static void require(bool holds, const char *complaint, const char *evidence) {
    if (holds)
        return;
    fprintf(stderr, "%s: %.2000s\n", complaint, evidence);
    abort();
}

static Caller fuzzing_caller(void) {
    return (Caller){.resources = resources, .user = ""};
}

Buffer harness_copy(const uint8_t *data, size_t size) {
    /* No spare capacity, which would hide a read past the end. */
    Buffer copy = {.data = budget_malloc(size + 1), .size = size, .capacity = size + 1};
    *(char *)mempcpy(copy.data, data, size) = '\0';
    return copy;
}

bool harness_open(Call *call, const char *json, size_t size) {
    Caller caller = fuzzing_caller();
    return call_open(call, &(Request){json, size, "", ""}, BODY_JSON, &caller);
}

static void check_json(const Buffer *text) {
    Call call;
    harness_open(&call, "", 0);
    require(json_loadb(text->data, text->size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL),
            "the reply is not JSON", text->data);
    call_close(&call);
}

static void *load(const ResourceType *type, const Request *request) {
    Call call;
    void *value =
        call_open(&call, request, type->bodies, &(Caller){.user = ""}) ? type->load(&call) : NULL;
    require(value ? call_ok(&call) : !call_ok(&call) && call.problem.status != STATUS_INTERNAL,
            "an upload was neither loaded nor refused", call.problem.detail);
    if (value) {
        type->describe(value, &call.reply);
        write_object_end(&call.reply);
        check_json(&call.reply);
    }
    call_close(&call);
    return value;
}

static void check_answer(const Operation *operation, Outcome *outcome) {
    write_object_end(&outcome->reply);
    const char *text = outcome->reply.data;
    check_json(&outcome->reply);
    require(!operation->control || !(strstr(text, "\"v\":null") || strstr(text, "\"omega\":null")),
            "a command is not a number", text);
    Buffer csv = {0};
    csv_from_reply(&outcome->reply, operation->table, &csv);
    buffer_free(&csv);
    if (outcome->model.size) {
        void *model =
            load(&model_type, &(Request){outcome->model.data, outcome->model.size, "", ""});
        require(model, "a trained model does not load", outcome->model.data);
        model_type.destroy(model);
    }
}

void harness_run(const Operation *operation, const Request *request, Buffer *reply) {
    Execution execution = {.supervision.time_limit_us = MICROSECONDS};
    Caller caller = fuzzing_caller();
    if (execution_prepare(&execution, operation, request, &caller) &&
        execution.call.cost_us <= MAX_COST_US)
        execution_run(&execution);
    execution_drop_job(&execution);
    Outcome outcome = execution.outcome;
    require(outcome.problem.status != STATUS_INTERNAL, operation->name, outcome.problem.detail);
    if (outcome.succeeded && !outcome.binary)
        check_answer(operation, &outcome);
    if (outcome.succeeded && reply)
        *reply = buffer_take(&outcome.reply);
    outcome_free(&outcome);
}

void harness_run_edited(const Operation *operation, const Call *edited, Buffer *reply) {
    const char *body = json_dumps(edited->root.json, JSON_COMPACT);
    harness_run(operation, &(Request){body, strlen(body), "", ""}, reply);
}

/* A request names a resource in the field that has the resource's noun for its name. */
static void run_with_upload(const Example *example, const ResourceType *type, const void *value,
                            size_t variant) {
    static const char *const controllers[] = {"nn_warm_start", "method_selector", "neural_policy"};
    const char *kind = type == &model_type ? ((const Model *)value)->kind->name : NULL;
    if (kind ? strncmp(example->operation->name, kind, strlen(kind)) != 0
             : !strstr(example->body.data, type->noun))
        return;
    Call call;
    harness_open(&call, example->body.data, example->body.size);
    json_object_set(call.root.json, type->noun, json_string(UPLOAD_NAME));
    if (kind && strcmp(kind, "nmpc") == 0)
        json_object_set(call.root.json, "controller",
                        json_string(controllers[variant % COUNT_OF(controllers)]));
    harness_run_edited(example->operation, &call, NULL);
    call_close(&call);
}

static void toggle_deleted(void *context, ResourceInfo *info) {
    (void)context;
    info->deleted = !info->deleted;
}

void harness_upload(const ResourceType *type, const Request *request) {
    void *value = load(type, request);
    if (!value)
        return;
    Resource *slot = resource_acquire(resources, type, UPLOAD_NAME, 1, &(ResourceInfo){0});
    resource_keep(resources, slot, value);
    resource_index_each(resources, type, UPLOAD_NAME, toggle_deleted, NULL);
    for (const Example *example = examples; example->operation; example++)
        run_with_upload(example, type, value, request->size);
    resource_index_each(resources, type, UPLOAD_NAME, toggle_deleted, NULL);
    resource_release(resources, slot); /* which frees a deleted version's value */
}

static void add_resource(const EmbeddedFile *file) {
    char folder[32], collection[32];
    ResourceInfo info = {.version = 1, .builtin = true};
    if (sscanf(file->path, "%31[^/]/%31[^/]/%64[^.]", folder, collection, info.name) != 3 ||
        !(info.type = resource_type_find(collection)))
        return;
    void *value =
        load(info.type, &(Request){file->data, file->size, embedded_media_type(file), ""});
    require(value, "a resource does not load", file->path);
    resource_index_add(resources, &info, value);
}

static void add_examples(void) {
    glob_t found;
    require(glob("examples/*/*.*", 0, NULL, &found) == 0 &&
                glob("examples/*.json", GLOB_APPEND, NULL, &found) == 0,
            "no examples", "run from the project's root");
    for (size_t i = 0, count = 0; i < found.gl_pathc && count < MAX_EXAMPLES; i++) {
        const char *path = found.gl_pathv[i];
        char job[16], verb[16], name[32];
        Buffer content = {0};
        buffer_append_file(&content, path);
        if (sscanf(path, "examples/%15[a-z]-%15[a-z]", job, verb) == 2) {
            snprintf(name, sizeof name, "%s/%s", job, verb);
            examples[count++] = (Example){operation_find(name), content};
        } else {
            add_resource(&(EmbeddedFile){.path = path, .data = content.data, .size = content.size});
            buffer_free(&content);
        }
    }
    globfree(&found);
}

const Example *harness_examples(void) {
    return examples;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the signature
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    require(call_library_init(), "cannot start", "libsodium");
    resources = resource_index_create(NULL, NULL);
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (strncmp(file->path, "builtin/", 8) == 0)
            add_resource(file);
    add_examples();
    for (size_t i = 0; i < RESOURCE_TYPE_COUNT; i++)
        resource_index_add(
            resources,
            &(ResourceInfo){
                .type = resource_types[i], .name = UPLOAD_NAME, .version = 1, .deleted = true},
            NULL);
    return 0;
}
