/* Exact, locale-free conversion between numbers and text. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NUMBER_TEXT_MAX = 32
};

/* Write the shortest text that reads back as the value, with no NUL, and return its end.
 * `out` has room for NUMBER_TEXT_MAX bytes. */
char *number_format(char *out, double value);
char *number_format_float(char *out, float value);
char *number_format_integer(char *out, long long value);

/* Reads a decimal number at `begin` and returns its end, or NULL if none in range is there.
 * Takes no leading space or '+'; does take "nan" and "inf". */
const char *number_parse(const char *begin, const char *end, double *value);

#ifdef __cplusplus
}
#endif
