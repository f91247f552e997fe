/* The table reader, in process. */
#include "tests/table/files.h"

#include "handlers/table/batch.h"
#include "handlers/table/clock.h"
#include "handlers/table/units.h"
#include "solvers/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void files_as_people_save_them_read_alike(void **state) {
    (void)state;
    static const char *const files[] = {
        "x,bead_y\n1.5,-2\n3.125,40\n",
        "x,bead_y\r\n1.5,-2\r\n3.125,40",
        "x,bead_y\r1.5,-2\r3.125,40\r",
        "\xEF\xBB\xBFx;bead_y\n1,5;-2\n3,125;40\n",
        "x\tbead_y\n1,5\t-2\n3,125\t40\n",
        "\"x\",\"bead_y\"\n\"1,5\",\"-2\"\n\"3,125\",\"40\"\n",
        "\"x\";\"bead_y\"\r\n\"1.5\";\"-2\"\r\n\"3.125\";\"40\"\r\n",
        "\n\nx,bead_y\n\n1.5,-2\n , \n3.125,40\n,\n\n",
        "Beads, May, by the lab\nx,bead_y\n1.5,-2\n3.125,40\n",
        "Beads, May\n\nx,bead_y\n1.5,-2\n3.125,40\n",
        "Beads;\n;\nx;bead_y\n1,5;-2\n3,125;40\n",
        "Beads 3, 4, 5\nx;bead_y\n1,5;-2\n3,125;40\n",
        "\"x\";bead_y\n1,5;-2\n3,125;40\n",
        "Beads\n\"x\"\tbead_y\n1,5\t-2\n3,125\t40\n",
        "sep=;\nx;bead_y\n1.5;-2\n3.125;40\n",
        "Rate,50\nDevice,A\n\nx,bead_y\n1.5,-2\n3.125,40\n",
        " Bead Y , X \n \u22122 , +15e-1\n4E1,\u00A03.125\n",
        "x,bead_y\nmm,[1/s]\n1.5,-2\n3.125,40\n",
        "# x,bead_y,\n1.5,-2,\n3.125,40,\n",
        "note,x,bead_y\n\"a, \"\"b\"\"\nc\",1.5,-2\n5\" tip; NA,3.125,40\n",
        "x,bead_y,note\n1.5,-2\n3.125,40,#DIV/0!\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const Table *table = read_text(files[i]);
        const double *x = numbers(table, "x"), *y = numbers(table, "bead_y");
        if (!y)
            fail_msg("file %zu: %s", i, call.problem.detail);
        else
            assert_true(table_rows(table) == 2 && x[0] == 1.5 && x[1] == 3.125 && y[0] == -2 &&
                        y[1] == 40);
    }
}

static void problems_name_their_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty"},
        {"x,y\n", "no rows"},
        {"x,y1,23,4", "--data-binary"},
        {"1,2\n3,4\n", "no header"},
        {"PK\x03\x04\x14", "not a whole zip"},
        {"\xD0\xCF\x11\xE0", ".xls workbook"},
        {"x,y\n1,2\n3,caf\xE9\n", "line 3 is not UTF-8"},
        {"xx,y\n1,2\n", "nearest in its header, on line 1, is 'xx'"},
        {"x,x\n1,2\n", "both named"},
        {"Title\n\nx,y\n1,2\n\n,4\n",
         "line 6, column 'x': expected a number, but the cell is empty"},
        {"y,x\n\"a\nb\",2\n3,#DIV/0!\n", "line 4, column 'x': expected a number, not '#DIV/0!'"},
        {"x,y\n1,2\ninf,3\n", "line 3"},
        {"x,y\nmm,s\nleft,right\n1,2\n3,4\n5,6\n", "at most one of units"},
        {"x,y\n1,5,2,5\n", "line 2 has more cells"},
        {"x,y\n1,\"a\n2,b\n", "line 2 opens a quote"},
        {"x,y\n1,\"a\n2,\"b\"\n3,c\n", "line 2 opens a quote"},
        {"x,y\n\"1,234\",2.5\n", "could mean 1.234 or 1234"},
        {"x,y\n\"1,234\",2\n999,3\n", "could mean"},
        {"x;y\n1.234;2,5\n", "could mean 1.234 or 1234"},
        {"x;y\n1.234,5;2,5\n", "thousands"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(numbers(read_text(cases[i][0]), "x"));
        assert_contains(call.problem.detail, cases[i][1]);
    }
}

static void a_declared_charset_is_converted(void **state) {
    (void)state;
    const char latin[] = "x,\xB5m\n1,2\n", wide[] = "\xFF\xFEx\0\n\0007\0";
    const Table *table = read_bytes(latin, strlen(latin), "text/csv; charset=\"windows-1252\"");
    assert_string_equal(table_name(table, 1), "\xC2\xB5m");
    assert_near(numbers(read_bytes(wide, 8, "text/csv;charset=utf-16"), "x")[0], 7, 0);
    assert_near(numbers(read_bytes(wide, 8, "text/csv"), "x")[0], 7, 0);
    assert_near(numbers(read_bytes("\xFE\xFF\0x\0\n\0007", 8, "text/csv"), "x")[0], 7, 0);
    assert_null(read_bytes(wide + 2, 6, "text/csv"));
    assert_contains(call.problem.detail, "charset=");
    assert_null(read_bytes(latin, strlen(latin), "text/csv; charset=nonesuch"));
    assert_contains(call.problem.detail, "nonesuch");
}

static void times_are_seconds_or_iso_8601(void **state) {
    (void)state;
    const Table *table = read_text("a;b;c;d\n"
                                   "2024-02-29T12:00:00.25Z;1970-01-02 00:00;0,5;2023-02-29 00:00\n"
                                   "20240229T133001,5+01:30;1970-01-02 00:00:07;1;1\n");
    const double *a = table_times(&call, table, 0);
    assert_near(a[0], 1709208000.25, 0);
    assert_near(a[1], 1709208001.5, 0);
    assert_near(table_times(&call, table, 1)[1], 86407, 0);
    assert_near(table_times(&call, table, 2)[0], 0.5, 0);
    assert_null(table_times(&call, table, 3));
    assert_contains(call.problem.detail, "line 2, column 'd'");
    assert_null(table_times(&call, read_text("t\n2024-01-01T00:00Z\n2024-01-01T00:01\n"), 0));
    assert_contains(call.problem.detail, "zone");
}

static void clocks_of_every_form_give_the_same_steps(void **state) {
    (void)state;
    const double june_14 = 1718323200, quarter_past_ten = 36900;
    const struct {
        const char *file;
        double start;
    } cases[] = {
        {"Time (ms),x\n7000,1\n7250,1\n", 7},
        {"timeUs,x\n7000000,1\n7250000,1\n", 7},
        {"millis,x\n7000,1\n7250,1\n", 7},
        {"t,x\nns,m\n7000000000,1\n7250000000,1\n", 7},
        {"t,x\n1718323200000,1\n1718323200250,1\n", june_14},
        {"stamp,x\n1718323200000000000,1\n1718323200250000000,1\n", june_14},
        {"time,x\n10:15:00.000,1\n10:15:00.250,1\n", quarter_past_ten},
        {"time,x\n11:59:59.9 PM,1\n12:00:00.15 AM,1\n", 86399.9},
        {"time,x\n59:59.9,1\n00:00.15,1\n", 3599.9},
        {"time,x\n6/14/2024 10:15:00,1\n6/14/2024 10:15:00.25,1\n", june_14 + quarter_past_ten},
        {"time,x\n14/06/24 0:00:00,1\n14/06/24 0:00:00.25,1\n", june_14},
        {"time;x\n04.06.2024 00:00:00;1\n04.06.2024 00:00:00,25;1\n", june_14 - 864000},
        {"time,x\n2024/6/14 00:00:00,1\n2024/6/14 00:00:00:250,1\n", june_14},
        {"time,x\n14-Jun-2024 00:00:00,1\n14-Jun-2024 00:00:00.25,1\n", june_14},
        {"time;x\nJune 14, 2024 00:00:00;1\nJune 14, 2024 00:00:00.25;1\n", june_14}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Table *table = read_text(cases[i].file);
        assert_int_equal(table_find_clock(table), 0);
        const double *times = table_times(&call, table, 0);
        if (!times)
            fail_msg("case %zu: %s", i, call.problem.detail);
        else
            assert_true(fabs(times[0] - cases[i].start) + fabs(times[1] - times[0] - 0.25) < 1e-6);
    }
    assert_true(table_find_clock(read_text("time_to_peak,t\n1,5\n2,3\n3,4\n")) == TABLE_NO_COLUMN);
}

static void an_open_date_is_not_guessed(void **state) {
    (void)state;
    assert_near(table_times(&call, read_text("t\n5/6/2024 0:00:07\n"), 0)[0], 7, 0);
    assert_contains(buffer_text(&call.warnings), "ambiguous");
    const Table *table = read_text("t\n5/6/2024 0:00\n5/7/2024 0:00\n");
    const double *times = table_clock(&call, table, 0, (ClockForm){.date_order = DATE_DAY_FIRST});
    assert_near(times[1] - times[0], 30 * 86400, 0);
    assert_null(table_clock(&call, table, 0, (ClockForm){.from_request = true}));
    assert_contains(call.problem.detail, "date_order");
    assert_null(table_times(&call, read_text("t\n13/6/2024 0:00\n6/14/2024 0:00\n"), 0));
    assert_contains(call.problem.detail, "line 3");
}

static void a_shuffled_clock_never_wraps(void **state) {
    (void)state;
    enum {
        COUNT = 2000
    };
    static size_t order[COUNT], keys[COUNT];
    static double times[COUNT];
    read_text("t\n0\n");
    for (uint64_t seed = 0; seed < 200; seed++) {
        Random random = random_stream(seed, 0);
        random_permutation(&random, order, COUNT);
        for (size_t i = 0; i < COUNT; i++)
            times[i] = 0.04 * (double)order[i];
        assert_ptr_equal(clock_unwrap(&call, times, keys, COUNT), times);
    }
    for (size_t i = 0; i < COUNT; i++)
        times[i] = (int16_t)(100 * i) / 1e3;
    assert_near(clock_unwrap(&call, times, keys, COUNT)[COUNT - 1], 199.9, 1e-9);
}

static double measure(const char *file, const char *name, Quantity quantity) {
    const Table *table = read_text(file);
    const double *values =
        table_measures(&call, table, table_require_quantity(&call, table, name), quantity, 1e6);
    return values ? *values : NAN;
}

static void stated_units_are_converted_or_refused(void **state) {
    (void)state;
    assert_near(measure("X [mm],y\n1500,1\n", "x", QUANTITY_LENGTH), 1.5, 0);
    assert_near(measure("x_cm,y\n150,1\n", "x", QUANTITY_LENGTH), 1.5, 0);
    assert_near(measure("x,y\nm,deg\n1,90\n", "y", QUANTITY_ANGLE), M_PI / 2, 1e-15);
    assert_near(measure("v_km_h,y\n36,1\n", "v", QUANTITY_SPEED), 10, 1e-14);
    assert_true(isnan(measure("x (px),y\n1,1\n", "x", QUANTITY_LENGTH)));
    assert_contains(call.problem.detail, "'px'");
    assert_true(isnan(measure("x (m),x (mm)\n1,1\n", "x", QUANTITY_LENGTH)));
}

static void labels_stay_as_written(void **state) {
    (void)state;
    const Table *table = read_text("v,V,who,label\n1,2,007,a\n3,4,007,\n5,x,\"1.50\",b\n");
    const char *const *who = table_texts(&call, table, 2);
    assert_string_equal(who[0], "007");
    assert_ptr_equal(who[0], who[1]);
    assert_string_equal(who[2], "1.50");
    assert_int_equal(table_find(table, "V"), 1);
    assert_true(table_is_numeric(table, 1) && !table_is_numeric(table, 3));
    assert_null(table_texts(&call, table, 3));
    assert_contains(call.problem.detail, "line 3, column 'label'");
}

static void numbers_equal_those_of_strtod(void **state) {
    (void)state;
    enum {
        ROWS = 20000
    };
    static double wanted[ROWS];
    Random random = {1};
    Buffer file = {0};
    buffer_append_text(&file, "x,y\n");
    for (size_t i = 0; i < ROWS; i++) {
        char text[64];
        snprintf(text, sizeof text, i % 5 ? "%.*f" : "%.*e", (int)random_below(&random, 19),
                 random_normal(&random) * pow(10, random_between(&random, -4, 12)));
        wanted[i] = strtod(text, NULL);
        buffer_printf(&file, "%s,%s\n", text, text);
    }
    const Table *table = read_text(file.data);
    assert_memory_equal(numbers(table, "x"), wanted, sizeof wanted);
    assert_memory_equal(numbers(table, "y"), wanted, sizeof wanted);
    buffer_free(&file);
}

/* Mostly digits, so that many cells are numbers and many others just miss. */
static void append_cell(Buffer *row, Random *random, size_t longest) {
    static const char others[] = ".,.,.,-+e /:\xB0";
    if (random_below(random, 3) == 0)
        buffer_append_text(row, "-");
    for (size_t left = random_below(random, longest + 1); left; left--)
        buffer_printf(row, "%c",
                      random_below(random, 7) ? (char)('0' + random_below(random, 10))
                                              : others[random_below(random, strlen(others))]);
}

static unsigned noted_marks(unsigned marks) {
    return marks & MARK_POINT ? marks | MARK_DOUBTFUL_POINT : marks;
}

/* One to four cells, and whatever may follow a row. */
static Cells draw_row(Arena *arena, Random *random, size_t longest) {
    Buffer row = {0};
    for (size_t i = 0, count = 1 + random_below(random, 4); i < count; i++) {
        buffer_append_text(&row, i ? ";" : "");
        append_cell(&row, random, longest);
    }
    size_t size = row.size;
    buffer_printf(&row, "\n1;%0*d", BATCH_REACH - 3, 1);
    const char *text = memcpy(arena_alloc(arena, row.size), row.data, row.size);
    buffer_free(&row);
    return (Cells){text, text + size, ';'};
}

static void assert_cells_are_found(Cells row) {
    Cells cells = row;
    for (size_t column = 0; column < 6; column++) {
        Span wanted = cells_next(&cells), found = batch_find_cell(row, column);
        assert_memory_equal(&found, &wanted, sizeof wanted);
    }
}

static void assert_column_reads_alike(const Batch *batch, size_t column, Cells *rows,
                                      unsigned marks) {
    double values[BATCH_ROWS], wanted[BATCH_ROWS];
    unsigned wanted_marks = marks;
    size_t non_numbers = 0;
    for (size_t i = 0; i < batch->rows; i++)
        if (!cell_number(cells_next(&rows[i]), &wanted[i], &wanted_marks)) {
            wanted[i] = NAN;
            non_numbers++;
        }
    assert_int_equal(batch_read(batch, column, values, &marks), non_numbers);
    assert_memory_equal(values, wanted, batch->rows * sizeof *values);
    assert_int_equal(noted_marks(marks), noted_marks(wanted_marks));
}

static void a_batch_reads_as_its_cells_do_one_by_one(void **state) {
    (void)state;
    for (size_t trial = 0; trial < 10000; trial++) {
        Random random = random_stream(3, trial);
        Arena arena = {.limit = MIB};
        Batch batch;
        assert_true(batch_open(&batch, 1 + random_below(&random, 4), &arena));
        Cells rows[BATCH_ROWS], left[BATCH_ROWS];
        size_t count = 1 + random_below(&random, BATCH_ROWS);
        for (size_t i = 0; i < count; i++) {
            rows[i] = left[i] = draw_row(&arena, &random, 1 + trial % 29);
            batch_add(&batch, &left[i]);
            assert_cells_are_found(rows[i]);
        }
        for (size_t column = 0; column < batch.columns; column++)
            assert_column_reads_alike(&batch, column, rows, trial % 2 ? MARK_POINT : 0);
        for (size_t i = 0; i < count; i++)
            assert_ptr_equal(left[i].at, rows[i].at);
        arena_free(&arena);
    }
}

static void any_bytes_give_a_table_or_a_problem(void **state) {
    (void)state;
    static const char letters[] = "x1123.,,;\t\"\n\n\r -e";
    Random random = {2};
    for (size_t trial = 0; trial < 20000; trial++) {
        size_t size = 1 + random_below(&random, trial % 4 ? 60 : 400);
        char *body = malloc(size);
        for (size_t i = 0; i < size; i++)
            body[i] = letters[random_below(&random, strlen(letters))];
        const Table *table = read_bytes(body, size, "text/csv");
        assert_true(!table == !call_ok(&call));
        for (size_t i = 0; table && i < table_columns(table); i++) {
            call.problem.status = 0;
            assert_true(table_times(&call, table, i) || call.problem.status == STATUS_INVALID);
            call.problem.status = 0;
            assert_true(table_texts(&call, table, i) || call.problem.status == STATUS_INVALID);
        }
        free(body);
    }
}

static void too_many_columns_are_refused(void **state) {
    (void)state;
    Buffer file = {0};
    for (size_t i = 0; i <= TABLE_MAX_COLUMNS; i++)
        buffer_printf(&file, "c%zu,", i);
    buffer_append_text(&file, "\n1,2\n");
    assert_null(read_text(file.data));
    assert_int_equal(call.problem.status, STATUS_TOO_LARGE);
    buffer_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(files_as_people_save_them_read_alike),
                                       cmocka_unit_test(problems_name_their_cause),
                                       cmocka_unit_test(a_declared_charset_is_converted),
                                       cmocka_unit_test(times_are_seconds_or_iso_8601),
                                       cmocka_unit_test(labels_stay_as_written),
                                       cmocka_unit_test(numbers_equal_those_of_strtod),
                                       cmocka_unit_test(a_batch_reads_as_its_cells_do_one_by_one),
                                       cmocka_unit_test(any_bytes_give_a_table_or_a_problem),
                                       cmocka_unit_test(too_many_columns_are_refused),
                                       cmocka_unit_test(clocks_of_every_form_give_the_same_steps),
                                       cmocka_unit_test(an_open_date_is_not_guessed),
                                       cmocka_unit_test(a_shuffled_clock_never_wraps),
                                       cmocka_unit_test(stated_units_are_converted_or_refused)};
    return call_library_init() ? cmocka_run_group_tests(tests, NULL, close_call) : 1;
}
