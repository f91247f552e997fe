#include "handlers/table/units.h"

#include "handlers/table/parse.h"

#include <ctype.h>
#include <math.h>

#define GRAVITY 9.80665

enum {
    LONGEST_UNIT = 20
};

/* Each spelling stands between spaces, in lower case. */
static const struct {
    const char *spellings;
    Quantity quantity;
    double per_si;
} units[] = {{" s sec secs second seconds ", QUANTITY_TIME, 1},
             {" ms msec millis millisecond milliseconds ", QUANTITY_TIME, 1e3},
             {" us \u00B5s \u03BCs usec micros microsecond microseconds ", QUANTITY_TIME, 1e6},
             {" ns nsec nanos nanosecond nanoseconds ", QUANTITY_TIME, 1e9},
             {" min minutes ", QUANTITY_TIME, 1.0 / 60},
             {" m metre metres meter meters ", QUANTITY_LENGTH, 1},
             {" cm ", QUANTITY_LENGTH, 100},
             {" mm ", QUANTITY_LENGTH, 1e3},
             {" ft feet ", QUANTITY_LENGTH, 1 / 0.3048},
             {" in inch inches ", QUANTITY_LENGTH, 1 / 0.0254},
             {" rad radians ", QUANTITY_ANGLE, 1},
             {" deg degrees \u00B0 ", QUANTITY_ANGLE, 180 / M_PI},
             {" m/s mps ", QUANTITY_SPEED, 1},
             {" cm/s ", QUANTITY_SPEED, 100},
             {" mm/s ", QUANTITY_SPEED, 1e3},
             {" km/h kph ", QUANTITY_SPEED, 3.6},
             {" rad/s radps ", QUANTITY_TURN_RATE, 1},
             {" deg/s dps \u00B0/s ", QUANTITY_TURN_RATE, 180 / M_PI},
             {" m/s^2 m/s2 m/s\u00B2 m/s/s mps2 ", QUANTITY_ACCELERATION, 1},
             {" g ", QUANTITY_ACCELERATION, 1 / GRAVITY},
             {" mg ", QUANTITY_ACCELERATION, 1e3 / GRAVITY}};

static bool closes_bracket(Span text) {
    return span_size(text) >= 2 && (text.end[-1] == ')' || text.end[-1] == ']');
}

TableUnit unit_named(Span text) {
    if (closes_bracket(text) && (*text.begin == '(' || *text.begin == '['))
        text = cell_trim((Span){text.begin + 1, text.end - 1});
    if (spans_equal(text, span_of_text("-")))
        text.end = text.begin;
    TableUnit unit = {text, QUANTITY_UNKNOWN, 1};
    if (!span_size(text) || span_size(text) > LONGEST_UNIT)
        return unit;
    /* Names have "m_s" for m/s. */
    char key[LONGEST_UNIT + 3] = " ", *end = key + 1;
    for (const char *at = text.begin; at < text.end; at++)
        *end++ = (char)(*at == '_' || *at == ' ' ? '/' : tolower((unsigned char)*at));
    *end = ' ';
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strstr(units[i].spellings, key))
            return (TableUnit){text, units[i].quantity, units[i].per_si};
    return unit;
}

TableUnit unit_take(Span *name) {
    const Span whole = *name;
    for (const char *at = whole.begin + 1; at < whole.end; at++) {
        bool bracket = (*at == '(' || *at == '[') && closes_bracket(whole);
        bool gap = strchr("_ /", at[-1]) != NULL;
        if (!bracket && !gap && !(islower((unsigned char)at[-1]) && isupper((unsigned char)*at)))
            continue;
        TableUnit unit = unit_named((Span){at, whole.end});
        if (bracket || unit.quantity) {
            *name = cell_trim((Span){whole.begin, at - gap});
            return unit;
        }
    }
    return unit_named((Span){whole.end, whole.end});
}

TableUnit table_unit(const Table *table, size_t column) {
    const Column *own = &table->columns[column];
    Span name = span_of_text(own->name);
    return own->unit ? unit_named(span_of_text(own->unit)) : unit_take(&name);
}

Span table_unit_below(const Table *table, size_t column) {
    return table->columns[column].unit ? table_unit(table, column).text : span_of_text("");
}

size_t table_find_quantity(const Table *table, const char *name) {
    size_t found = table_find(table, name), count = 0;
    if (found != TABLE_NO_COLUMN)
        return found;
    Span stem = span_of_text(name);
    TableUnit wanted = unit_take(&stem);
    for (size_t i = 0; i < table->column_count; i++) {
        Span other = span_of_text(table_name(table, i));
        if (tolower((unsigned char)*other.begin) != tolower((unsigned char)*stem.begin))
            continue;
        TableUnit unit = unit_take(&other);
        bool comparable = !span_size(wanted.text) || !span_size(unit.text) ||
                          (wanted.quantity && wanted.quantity == unit.quantity) ||
                          spans_match(wanted.text, unit.text);
        if (comparable && spans_match(stem, other)) {
            found = i;
            count++;
        }
    }
    return count == 1 ? found : TABLE_NO_COLUMN;
}

size_t table_require_quantity(Call *call, const Table *table, const char *name) {
    size_t column = table_find(table, name) == TABLE_NO_COLUMN ? table_find_quantity(table, name)
                                                               : TABLE_NO_COLUMN;
    return column != TABLE_NO_COLUMN ? column : table_require(call, table, name);
}

const double *values_divide(Call *call, const double *values, size_t count, double divisor) {
    if (!values || divisor == 1)
        return values;
    double *divided = call_alloc(call, count, sizeof *divided);
    for (size_t i = 0; divided && i < count; i++)
        divided[i] = values[i] / divisor;
    return divided;
}

static const double *read_measures(Call *call, const Table *table, size_t column, Quantity quantity,
                                   double limit, bool gaps) {
    if (!column_is_readable(call, table, column))
        return NULL;
    TableUnit unit = table_unit(table, column);
    for (size_t i = 0; span_size(unit.text) && unit.quantity != quantity && i < COUNT_OF(units);
         i++)
        if (units[i].quantity == quantity)
            call_fail(
                call, STATUS_INVALID,
                "column '%.80s' has the unit '%.*s', which cannot be converted; give it in %.*s",
                table_name(table, column), (int)span_size(unit.text), unit.text.begin,
                (int)strcspn(units[i].spellings + 1, " "), units[i].spellings + 1);
    limit *= unit.per_si;
    return values_divide(
        call, (gaps ? table_readings : table_numbers)(call, table, column, -limit, limit),
        table->row_count, unit.per_si);
}

const double *table_measures(Call *call, const Table *table, size_t column, Quantity quantity,
                             double limit) {
    return read_measures(call, table, column, quantity, limit, false);
}

const double *table_measures_with_gaps(Call *call, const Table *table, size_t column,
                                       Quantity quantity, double limit) {
    return read_measures(call, table, column, quantity, limit, true);
}
