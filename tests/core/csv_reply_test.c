#include "handlers/requests/csv_reply.h"
#include "tests/support/check.h"

static void expect_csv(const char *json, const char *table, const char *wanted) {
    Buffer in = {0}, csv = {0};
    buffer_append_text(&in, json);
    assert_int_equal(csv_from_reply(&in, table, &csv), wanted != NULL);
    assert_string_equal(buffer_text(&csv), wanted ? wanted : "");
    buffer_free(&in);
    buffer_free(&csv);
}

static void rows_with_different_members_share_columns(void **state) {
    (void)state;
    expect_csv("{\"n\":{\"r\":1},\"r\":[{\"a\":1,\"q\":[2,-3]},{\"b\":{\"c\":true},\"a\":null}]}",
               "r", "a,q.0,q.1,b.c\r\n1,2,-3,\r\n,,,true\r\n");
    expect_csv("{\"r\":[{\"p\":null,\"z\":null},{\"p\":{\"a\":1}}]}", "r", "z,p.a\r\n,\r\n,1\r\n");
}

static void columns_and_plain_rows_become_tables(void **state) {
    (void)state;
    expect_csv("{\"t\":{\"x\":[1,2],\"y\":[3,4]}}", "t", "x,y\r\n1,3\r\n2,4\r\n");
    expect_csv("{\"t\":{\"q\":[[1,2],[3,4]],\"on\":[true,false]}}", "t",
               "q.0,q.1,on\r\n1,2,true\r\n3,4,false\r\n");
    expect_csv("{\"c\":[[1,2],[3,4]]}", "c v omega", "v,omega\r\n1,2\r\n3,4\r\n");
    expect_csv("{\"c\":[]}", "c", "");
    expect_csv("{\"c\":null}", "c", NULL);
    expect_csv("{\"c\":[]}", "other", NULL);
}

static void text_never_becomes_a_formula(void **state) {
    (void)state;
    expect_csv("{\"r\":[{\"=a\":\"=1+1\",\"b\":\" @x\",\"c\":\"-2\",\"d\":\"x,\\\"]\\u000a\"}]}",
               "r", "'=a,b,c,d\r\n'=1+1,' @x,'-2,\"x,\"\"]\n\"\r\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_with_different_members_share_columns),
        cmocka_unit_test(columns_and_plain_rows_become_tables),
        cmocka_unit_test(text_never_becomes_a_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
