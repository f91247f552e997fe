/* Workbooks, gzip and archives of several files. */
#include "tests/table/files.h"

#define XLSX "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

static const Table *read_zip(const char *const *entries) {
    Span zip = zip_of(entries);
    return read_bytes(zip.begin, span_size(zip), "application/zip");
}

static const Table *read_workbook(const char *sheet, const char *query) {
    Span zip = zip_of((const char *[]){
        "xl/workbook.xml",
        "<workbook><sheets><sheet name='Old' state='hidden' r:id='b'/><sheet name='Beads' "
        "r:id='a'/></sheets></workbook>",
        "xl/_rels/workbook.xml.rels",
        "<Relationships><Relationship Id='a' Target='/xl/a.xml'/><Relationship Id='b' "
        "Target='b.xml'/>"
        "<Relationship Type='x/sharedStrings' Target='s.xml'/><Relationship Type='x/styles' "
        "Target='f.xml'/></Relationships>",
        "xl/s.xml",
        "<sst><si><t>x</t></si><si><r><t>no</t></r><r><t>te</t></r><rPh><t>?</t></rPh></"
        "si><si><t>5\" tip,\n&amp;</t></si></sst>",
        "xl/f.xml",
        "<styleSheet><numFmt numFmtId='164' formatCode='[Red]0.0 \"deg\"'/><numFmt numFmtId='165' "
        "formatCode='yyyy-mm-dd h:mm'/>"
        "<cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs><xf numFmtId='164'/><xf "
        "numFmtId='165'/></cellXfs></styleSheet>",
        "xl/b.xml", "<a><row><c t='s'><v>0</v></c></row><row><c><v>9</v></c></row></a>", "xl/a.xml",
        sheet, NULL});
    return read_request(zip.begin, span_size(zip), XLSX, query);
}

static const char beads[] =
    "<x:worksheet><x:row r='2'><x:c r='B2' t='s'><x:v>0</x:v></x:c><c "
    "t='inlineStr'><is><t>t</t></is></c><c r='E2' t='s'><v>1</v></c></x:row>"
    "<row r='3'><c r='B3'><f>1+0.234</f><v>1.234</v></c><c r='C3' s='1'><v>45457.5</v></c><c "
    "r='E3' t='s'><v>2</v></c></row>"
    "<row r='7'><c r='B7'><v>-2E-3</v></c><c r='C7' s='1'><v>45457.5000028935</v></c><c r='XFD7' "
    "s='1'/></row></x:worksheet>";

static void a_sheet_reads_as_its_cells_show(void **state) {
    (void)state;
    const Table *table = read_workbook(beads, "");
    const double *x = numbers(table, "x");
    assert_true(x && x[0] == 1.234 && x[1] == -0.002);
    assert_int_equal(table_line(table, 1), 7);
    const double *t = table_times(&call, table, table_find(table, "t"));
    assert_near(t[0], 1718366400, 0);
    assert_near(t[1], 1718366400.25, 0);
    assert_string_equal(table_text(&call, table, 0, table_find(table, "note")), "5\" tip, &");
    assert_near(numbers(read_workbook(beads, "{\"sheet\":\"old\"}"), "x")[0], 9, 0);
    assert_near(numbers(read_workbook(beads, "{\"sheet\":\"1\"}"), "x")[0], 9, 0);
    assert_null(read_workbook(beads, "{\"sheet\":\"new\"}"));
    assert_contains(call.problem.detail, "'Old', 'Beads'");
}

static void a_damaged_sheet_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"<a><row><c><v>1</v></c>", "damaged"},
        {"<!DOCTYPE a [<!ENTITY b 'c'>]><a/>", "DOCTYPE"},
        {"<a><row><c t='s'><v>3</v></c></row></a>", "text is missing"},
        {"<a><row r='2'><c><v>1</v></c></row><row r='1'><c><v>1</v></c></row></a>", "out of order"},
        {"<a><row><c r='ZZZZZZZZZZZZZZZZ1'><v>1</v></c></row></a>", "4096 columns"},
        {"<a/>", "empty"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(read_workbook(cases[i][0], ""));
        assert_contains(call.problem.detail, cases[i][1]);
    }
}

static void gzip_is_read_whatever_it_is_sent_as(void **state) {
    (void)state;
    /* "x\n7\n" */
    static const char bytes[] = "\x1F\x8B\x08\x00\x00\x00\x00\x00\x02\x03\xAB\xE0\x32\xE7\x02\x00"
                                "\x93\x9B\x8A\xF2\x04\x00\x00\x00";
    assert_near(numbers(read_bytes(bytes, sizeof bytes - 1, "application/gzip"), "x")[0], 7, 0);
    assert_near(numbers(read_bytes(bytes, sizeof bytes - 1, "text/csv"), "x")[0], 7, 0);
    assert_null(read_bytes(bytes, sizeof bytes - 5, "text/csv"));
}

static void an_archives_files_are_one_table(void **state) {
    (void)state;
    const Table *table =
        read_zip((const char *[]){"a/b/10.csv", "Y;X\n5,5;6\n", "a/c.txt", "Notes", "a/b/9.csv",
                                  "x,y,z\n1,2.5,0\n3,\"4\",0\n", NULL});
    assert_memory_equal(numbers(table, "x"), ((double[]){1, 3, 6}), 3 * sizeof(double));
    assert_memory_equal(numbers(table, "y"), ((double[]){2.5, 4, 5.5}), 3 * sizeof(double));
    assert_string_equal(table_texts(&call, table, table_find(table, "file"))[2], "10");
    assert_string_equal(table_texts(&call, table, table_find(table, "folder"))[0], "b");
    assert_contains(buffer_text(&call.warnings), "a/c.txt");
    table = table_without_rows(&call, table, (bool[]){true, false, false});
    assert_null(numbers(table, "z"));
    assert_contains(call.problem.detail, "file 'a/b/10.csv', line 2, column 'z'");
    assert_null(read_zip((const char *[]){"a.csv", "x\n1\n", "b.csv", "x\n1,2\n", NULL}));
    assert_contains(call.problem.detail, "file 'b.csv'");
    assert_null(read_zip((const char *[]){"a.csv", "x\nm\n1\n", "b.csv", "x\nmm\n1\n", NULL}));
    assert_contains(call.problem.detail, "use one unit");
}

static void a_banner_is_no_header(void **state) {
    (void)state;
    assert_null(read_text("Made by a logger,,,\nSerial: 7,,,\n0,1,2,3\n4,5,6,7\n"));
    assert_contains(call.problem.detail, "no header");
    assert_null(read_zip((const char *[]){"a.csv", "x\n1\n", "b.csv", "Logger,,\n1,2,3\n", NULL}));
    assert_contains(call.problem.detail, "file 'b.csv': the table has no header");
    assert_non_null(read_text(",x\n0,1\n1,2\n"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_sheet_reads_as_its_cells_show),
                                       cmocka_unit_test(a_damaged_sheet_is_refused),
                                       cmocka_unit_test(gzip_is_read_whatever_it_is_sent_as),
                                       cmocka_unit_test(an_archives_files_are_one_table),
                                       cmocka_unit_test(a_banner_is_no_header)};
    return call_library_init() ? cmocka_run_group_tests(tests, NULL, close_call) : 1;
}
