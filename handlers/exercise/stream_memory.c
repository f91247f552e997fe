#include "handlers/exercise/stream_memory.h"

static const MemoryLayout layout = {"exercise/classify", 2};

/* Comes before the stream. */
typedef struct {
    uint64_t fingerprint, calibrated;
} Head;

static void lay_out_head(Codec *codec, Head *head) {
    CODEC_UNSIGNED(codec, &head->fingerprint, UINT64_MAX);
    CODEC_UNSIGNED(codec, &head->calibrated, 1);
}

static Head head_of(const ExerciseModel *model) {
    return (Head){model->fingerprint, model->form.wearer == WEARER_CALIBRATED};
}

static Codec read_head(const Memory *memory, Head *head) {
    Codec codec = {.version = memory->version, .in = memory->bytes, .left = memory->size};
    lay_out_head(&codec, head);
    return codec;
}

Memory stream_memory_read(Call *call) {
    return memory_read(call, &layout);
}

bool stream_memory_is_calibrated(const Memory *memory) {
    Head head = {0};
    read_head(memory, &head);
    return head.calibrated;
}

Stream *stream_memory_open(Call *call, const Memory *memory, const ExerciseModel *model) {
    Stream *stream = call_alloc(call, 1, stream_size(&model->form));
    if (!stream || !memory->bytes)
        return stream;
    Head head = {0}, own = head_of(model);
    Codec codec = read_head(memory, &head);
    stream_lay_out(&codec, &model->form, stream);
    if (head.fingerprint != own.fingerprint || head.calibrated != own.calibrated)
        field_fail(
            field_at(&call->root, "memory"),
            "comes from another model; name the same one, or leave memory out to start afresh");
    else if (!codec_is_complete(&codec))
        memory_refuse(call);
    return call_ok(call) ? stream : NULL;
}

void stream_memory_write(Call *call, const ExerciseModel *model, Stream *stream) {
    Buffer bytes = {0};
    Codec codec = {.version = layout.version, .out = &bytes};
    Head head = head_of(model);
    lay_out_head(&codec, &head);
    stream_lay_out(&codec, &model->form, stream);
    if (bytes.failed)
        call_out_of_memory(call);
    else
        memory_write(call, &layout, bytes.data, bytes.size);
    buffer_free(&bytes);
}
