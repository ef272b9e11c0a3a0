#include "cli/audit_verify.h"

#include <inttypes.h>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/print.h"
#include "ledger/audit_chain.h"
#include "service/state_dir.h"

enum {
    KEY_STATE = 0x100,
    KEY_HEAD,
    KEY_JSON,
};

typedef struct {
    char *state; /* or NULL, like the next */
    char *head;
    AuditLink saved;
    bool json;
} Options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    if (key == KEY_STATE)
        options->state = value;
    else if (key == KEY_HEAD)
        options->head = value;
    else if (key == KEY_JSON)
        options->json = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* `after` is the head of the last stretch, or NULL. With no ledger, the service is asked. */
static json_t *verify_stretch(const Options *options, Ledger *ledger, const char *after,
                              GError **error)
{
    AuditLink link = {0};
    if (after && !audit_link_parse(after, &link, error))
        return NULL;
    if (ledger)
        return audit_chain_verify(ledger, link, options->saved, error);
    g_autoptr(GString) path = g_string_new("/audit/verify?");
    if (after)
        g_string_append_printf(path, "after=%s&", after);
    if (options->head)
        g_string_append_printf(path, "head=%s", options->head);
    return client_get(path->str, error);
}

static json_t *verify(Options *options, GError **error)
{
    if (options->head && !audit_link_parse(options->head, &options->saved, error))
        return NULL;
    g_autofree char *path =
        options->state ? g_build_filename(options->state, STATE_DIR_LEDGER, NULL) : NULL;
    g_autoptr(Ledger) ledger = path ? ledger_open_to_read(path, error) : NULL;
    if (path && !ledger)
        return NULL;
    json_t *verdict = verify_stretch(options, ledger, NULL, error);
    while (verdict && !client_flag(verdict, "done")) {
        g_autoptr(json_t) so_far = verdict;
        verdict = verify_stretch(options, ledger, client_text(so_far, "head"), error);
    }
    return verdict;
}

static void print_sound(const json_t *verdict, const Options *options)
{
    print_line("Records %" PRId64 " to %" PRId64 " are intact%s.", client_integer(verdict, "first"),
               client_integer(verdict, "last"),
               options->head ? ", and agree with the saved head" : "");
    print_line("Head: %s", client_text(verdict, "head"));
    if (!options->head)
        print_line(
            "Keep it elsewhere: only --head can show that the log was rewritten or shortened.");
}

int audit_verify_run(int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {
        {"state", KEY_STATE, "DIR", 0, "Read this state directory (default: ask the service)"},
        {"head", KEY_HEAD, "HEAD", 0, "A head from an earlier check, which must still be there"},
        {"json", KEY_JSON, NULL, 0, "Print JSON"},
        {0},
    };
    static const struct argp PARSER = {
        OPTIONS, parse_option, NULL,
        "Finds an edited, removed or reordered record, and with --head a rewritten or shortened "
        "log. The exit status is 1 if it does."
        "\vExample:\n"
        "  gpuaas audit verify --state /var/lib/gpuaas"};
    Options options = {0};
    client_parse(&PARSER, argc, argv, &options);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) verdict = verify(&options, &error);
    if (!verdict)
        return command_fail(error);
    const char *fault = client_text(verdict, "fault");
    if (options.json)
        command_print_json(verdict);
    else if (!*fault)
        print_sound(verdict, &options);
    if (*fault)
        command_say("the audit log does not verify: %s", fault);
    return *fault ? EXIT_FAILED : EXIT_DONE;
}
