#include "unit.h"

#include <string.h>

#include "kubeapi/decode.h"

/* With ' for each quote. */
static char *json_of(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

static void expect_event(const char *sent, const char *read)
{
    g_autofree char *text = json_of(sent);
    g_autofree char *expected = read ? json_of(read) : NULL;
    g_autoptr(json_t) event = kube_decode_event(text, strlen(text));
    g_autofree char *found = event ? json_dumps(event, JSON_COMPACT) : NULL;
    assert_int_equal(g_strcmp0(found, expected), 0);
}

TEST(managed_fields_are_emptied_whatever_their_strings_hold)
{
    expect_event("{'managedFields':[{'a':[[1],[]],'b':']\\']','c':'[\\\\'}],'name':['x']}",
                 "{'managedFields':[],'name':['x']}");
    expect_event("[{'managedFields':[1]},{'managedFields':[]},{'managedFields':[2]}]",
                 "[{'managedFields':[]},{'managedFields':[]},{'managedFields':[]}]");
}

TEST(text_that_only_mentions_them_is_kept)
{
    const char *text = "{'note':'\\'managedFields\\':[1','managedFields':'[2]'}";
    expect_event(text, text);
}

TEST(an_event_that_ends_inside_them_is_refused)
{
    expect_event("{'managedFields':[{'a':1}}", NULL);
    expect_event("{'managedFields':['\\", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(managed_fields_are_emptied_whatever_their_strings_hold),
        cmocka_unit_test(text_that_only_mentions_them_is_kept),
        cmocka_unit_test(an_event_that_ends_inside_them_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
