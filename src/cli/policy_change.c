#include "cli/policy_change.h"

#include "cli/client.h"
#include "cli/command.h"
#include "cli/diff_report.h"
#include "cli/policy_report.h"
#include "cli/print.h"
#include "input/file.h"
#include "service/promise_diff.h"
#include "sim/node_file.h"

enum {
    MOST_MIB = 16
};

static void say_warnings(const json_t *answer)
{
    const json_t *warnings = json_object_get(answer, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        command_say("warning: %s", json_string_value(json_array_get(warnings, i)));
}

static int show(const json_t *answer, bool json, void (*print)(const json_t *answer))
{
    if (json) {
        command_print_json(answer);
    } else {
        say_warnings(answer);
        print(answer);
    }
    return EXIT_DONE;
}

static void print_in_force(const json_t *answer)
{
    if (*client_text(answer, "refused"))
        command_say("warning: %s", client_text(answer, "refused"));
    if (*client_text(answer, "source"))
        print_line("In force: %s", client_text(answer, "source"));
    else
        print_line("There is no policy, so each user is a team of their own, which may borrow.");
    policy_report_prose(answer);
}

int policy_change_show(bool json)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) answer = client_get("/policy", &error);
    return answer ? show(answer, json, print_in_force) : command_fail(error);
}

int policy_change_diff_with_service(const char *path, bool json)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = file_read_text(path, MOST_MIB, &error);
    if (!text)
        return command_fail(error);
    g_autoptr(json_t) request = json_pack("{so ss}", "name", json_text(path), "text", text);
    g_autoptr(json_t) diff = client_post("/policy/diff", request, &error);
    return diff ? show(diff, json, diff_report_print) : command_fail(error);
}

/* Unlike inputs_read(), it takes a policy that disagrees with the hardware, as a service does. */
static Engine *read_side(const char *path, const char *nodes, Catalog **catalog,
                         GPtrArray *warnings, GError **error)
{
    Policy *policy = policy_read(path, error);
    if (!policy)
        return NULL;
    *catalog = catalog_create(policy);
    g_ptr_array_set_size(warnings, 0);
    g_autoptr(Cluster) cluster = node_file_read(nodes, NULL, *catalog, warnings, error);
    return cluster ? cluster_create_engine(cluster, *catalog) : NULL;
}

int policy_change_diff_files(const char *old, const char *new, const char *nodes, bool json)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Catalog) old_catalog = NULL;
    g_autoptr(Catalog) new_catalog = NULL;
    g_autoptr(Engine) before = read_side(old, nodes, &old_catalog, warnings, &error);
    g_autoptr(Engine) after = before ? read_side(new, nodes, &new_catalog, warnings, &error) : NULL;
    if (!after)
        return command_fail(error);
    for (guint i = 0; i < warnings->len; i++)
        command_say("warning: %s", (const char *)warnings->pdata[i]);
    g_autoptr(json_t) diff =
        promise_diff((Promises){old_catalog, before}, (Promises){new_catalog, after});
    return show(diff, json, diff_report_print);
}

static void print_reload(const json_t *answer)
{
    const json_t *changes = json_object_get(answer, "changes");
    print_line("Reloaded %s%s", client_text(answer, "policy"),
               json_array_size(changes) ? ":" : ". No setting has changed.");
    for (size_t i = 0; i < json_array_size(changes); i++)
        print_line("  %s", json_string_value(json_array_get(changes, i)));
}

int policy_change_reload(bool json)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) answer = client_post("/policy/reload", NULL, &error);
    return answer ? show(answer, json, print_reload) : command_fail(error);
}
