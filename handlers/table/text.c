#include "handlers/table/text.h"

#include "handlers/table/table.h"
#include "solvers/dispatch.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum {
    CHARSET_SIZE = 41,
    BLOCK = 224 /* bytes that are counted in one byte, by whole vectors */
};

static const char charset_advice[] = "save the file as CSV UTF-8, or declare its encoding, as in "
                                     "-H 'Content-Type: text/csv; charset=windows-1252'";

VECTORISED static size_t count_line_ends(const char *text, size_t size) {
    size_t count = 0;
    for (size_t start = 0; start + 1 < size; start += BLOCK) {
        unsigned char ends = 0;
        for (size_t i = start; i < MIN(start + BLOCK, size - 1); i++)
            ends += (text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n'));
        count += ends;
    }
    return count + (size && (text[size - 1] == '\n' || text[size - 1] == '\r'));
}

size_t text_count_lines(Span text) {
    return count_line_ends(text.begin, span_size(text)) + 1;
}

/* The size of a start of the text past which there is only ASCII, and no NUL. */
VECTORISED static size_t size_before_ascii(const signed char *text, size_t size) {
    for (size_t start; size; size = start) {
        start = size - MIN(size, 4 * KIB);
        signed char least = 1;
        for (size_t i = start; i < size; i++)
            least = MIN(least, text[i]);
        if (least < 1)
            break;
    }
    return size;
}

static bool convert(Call *call, const char *charset, Span bytes, Buffer *text) {
    iconv_t converter = iconv_open("UTF-8", charset);
    if ((intptr_t)converter == -1)
        return call_fail(call, STATUS_UNREADABLE, "the charset '%s' is not known; %s", charset,
                         charset_advice);
    char *in = (char *)bytes.begin, piece[16 * KIB];
    size_t left = span_size(bytes);
    bool valid = true;
    while (left && valid && text->size <= TABLE_TEXT_LIMIT) {
        char *out = piece;
        size_t room = sizeof piece;
        valid = iconv(converter, &in, &left, &out, &room) != (size_t)-1 || errno == E2BIG;
        buffer_append(text, piece, (size_t)(out - piece));
    }
    iconv_close(converter);
    Span good = {buffer_text(text), buffer_text(text) + strlen(buffer_text(text))};
    if (text->failed || text->size > TABLE_TEXT_LIMIT)
        return call_out_of_memory(call);
    if (!valid || span_size(good) < text->size)
        return call_fail(call, STATUS_UNREADABLE, "line %zu is not %s text; %s",
                         text_count_lines(good), charset, charset_advice);
    return true;
}

static bool copy_text(Call *call, Arena *arena, Span *text) {
    char *copy = arena_alloc(arena, span_size(*text) + 1);
    if (!copy)
        return call_out_of_memory(call);
    *text = (Span){copy, mempcpy(copy, text->begin, span_size(*text))};
    return true;
}

static void find_charset(const char *content_type, Span bytes, char charset[CHARSET_SIZE]) {
    const char *declared = strcasestr(content_type, "charset=");
    bool wide = span_size(bytes) >= 2 && (memcmp(bytes.begin, "\xFF\xFE", 2) == 0 ||
                                          memcmp(bytes.begin, "\xFE\xFF", 2) == 0);
    snprintf(charset, CHARSET_SIZE, "%s", wide ? "UTF-16" : "UTF-8");
    if (declared && !(wide && strcasestr(declared, "utf-8"))) {
        declared += strlen("charset=");
        sscanf(declared + (*declared == '"'), "%40[A-Za-z0-9_.:-]", charset);
    }
}

bool text_decode(Call *call, Arena *arena, bool copy, Span *text) {
    const char *body = text->begin;
    if (span_size(*text) > TABLE_TEXT_LIMIT)
        return call_fail(call, STATUS_TOO_LARGE, "a table may hold %zu MiB; this one has %zu bytes",
                         TABLE_TEXT_LIMIT / MIB, span_size(*text));
    char charset[CHARSET_SIZE];
    find_charset(call->request.content_type, *text, charset);
    /* UTF-8 is only checked, and its ASCII needs no check. */
    bool is_utf8 = strcasecmp(charset, "UTF-8") == 0;
    size_t size =
        is_utf8 ? size_before_ascii((const signed char *)body, span_size(*text)) : span_size(*text);
    Buffer converted = {0};
    if (size)
        convert(call, charset, (Span){body, body + size}, &converted);
    if (!is_utf8)
        *text = (Span){buffer_text(&converted), buffer_text(&converted) + converted.size};
    if (span_size(*text) >= 3 && memcmp(text->begin, "\xEF\xBB\xBF", 3) == 0)
        text->begin += 3;
    if (call_ok(call) && (copy || !is_utf8))
        copy_text(call, arena, text);
    buffer_free(&converted);
    return call_ok(call);
}
