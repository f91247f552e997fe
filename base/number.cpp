#include "base/number.h"

#include <charconv>

char *number_format(char *out, double value) {
    return std::to_chars(out, out + NUMBER_TEXT_MAX, value).ptr;
}

char *number_format_float(char *out, float value) {
    return std::to_chars(out, out + NUMBER_TEXT_MAX, value).ptr;
}

char *number_format_integer(char *out, long long value) {
    return std::to_chars(out, out + NUMBER_TEXT_MAX, value).ptr;
}

const char *number_parse(const char *begin, const char *end, double *value) {
    const auto result = std::from_chars(begin, end, *value);
    return result.ec == std::errc() ? result.ptr : nullptr;
}
