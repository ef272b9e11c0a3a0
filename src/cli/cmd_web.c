/* gpuaas web: a link that signs the caller in to the dashboard. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/client.h"
#include "cli/command.h"

enum {
    KEY_JSON = 0x100,
    KEY_PORT,
    KEY_SIGN_OUT,
    KEY_USER,
};

static const struct argp_option OPTIONS[] = {
    {"port", KEY_PORT, "PORT", 0, "Make the link for this forwarded port of your own machine"},
    {"sign-out", KEY_SIGN_OUT, NULL, 0, "End all your sessions, and your unused links"},
    {"user", KEY_USER, "NAME", 0, "With --sign-out, this user's. For admins"},
    {"json", KEY_JSON, NULL, 0, "Print JSON"},
    {0},
};

typedef struct {
    guint64 port; /* or 0 */
    bool signs_out;
    const char *user;
    bool json;
} Options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Options *options = state->input;
    switch (key) {
    case KEY_PORT:
        if (!g_ascii_string_to_unsigned(value, 10, 1, UINT16_MAX, &options->port, NULL))
            argp_error(state, "--port takes a number from 1 to 65535");
        return 0;
    case KEY_SIGN_OUT:
        options->signs_out = true;
        return 0;
    case KEY_USER:
        options->user = value;
        return 0;
    case KEY_JSON:
        options->json = true;
        return 0;
    case ARGP_KEY_END:
        if (options->user && !options->signs_out)
            argp_error(state, "--user goes with --sign-out; a link is always your own");
        if (options->port && options->signs_out)
            argp_error(state, "--port is for a link; leave it out with --sign-out");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void say_ended(const json_t *answer)
{
    int64_t count = client_integer(answer, "ended");
    command_say("ended %" PRId64 " session%s of %s", count, count == 1 ? "" : "s",
                client_text(answer, "user"));
}

static int sign_out(const Options *options)
{
    g_autoptr(json_t) body =
        options->user ? json_pack("{so}", "user", json_text(options->user)) : NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) answer = client_post("/session/end", body, &error);
    return command_show(answer, error, options->json, say_ended);
}

/* The command that brings the service to `port` of the user's own machine. */
static char *describe_forwarding(const json_t *link, GUri *url, int port)
{
    g_autofree char *forwarding = client_port_forward(port);
    if (forwarding)
        return g_steal_pointer(&forwarding);
    const char *host = g_uri_get_host(url);
    bool is_ipv6 = strchr(host, ':') != NULL;
    return g_strdup_printf(is_ipv6 ? "ssh -N -L %d:[%s]:%d %s" : "ssh -N -L %d:%s:%d %s", port,
                           host, (int)client_integer(link, "port"), client_text(link, "host"));
}

static int show_link(const Options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) link = client_post("/session/link", NULL, &error);
    g_autoptr(GUri) url =
        link ? g_uri_parse(client_text(link, "url"), G_URI_FLAGS_ENCODED, &error) : NULL;
    if (!url)
        return command_fail(error);
    const char *reach = client_text(link, "reach");
    int port = (int)(options->port ? (int64_t)options->port : client_integer(link, "port"));
    g_autofree char *to_pod = g_str_equal(reach, "published") ? NULL : client_port_forward(port);
    if (options->port || to_pod) {
        g_autofree char *local = g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(url), NULL,
                                            "127.0.0.1", port, "/", NULL, g_uri_get_fragment(url));
        json_object_set_new(link, "url", json_text(local));
    }
    if (options->json) {
        command_print_json(link);
        return EXIT_DONE;
    }
    g_autofree char *shown = text_printable(client_text(link, "url"));
    puts(shown);
    fflush(stdout);
    command_say("this link signs %s in, once, within 5 minutes", client_text(link, "user"));
    if (to_pod || g_str_equal(reach, "loopback")) {
        g_autofree char *forwarding = describe_forwarding(link, url, port);
        command_say("%s: %s", to_pod ? "first run" : "from another machine, first run there",
                    forwarding);
        if (!options->port)
            command_say("if port %d is taken there, --port makes the link for another", port);
    }
    return EXIT_DONE;
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        OPTIONS, parse_option,
        .doc = "Prints a link that signs you in to the dashboard. There you see what you see here, "
               "and can cancel jobs. Whoever opens the link first is you, so keep it to yourself."
               "\vExamples:\n"
               "  gpuaas web\n"
               "  gpuaas web --port 8080"};
    Options options = {0};
    client_parse(&parser, argc, argv, &options);
    return options.signs_out ? sign_out(&options) : show_link(&options);
}

const Command cmd_web = {"web", "Print a link to the dashboard", run};
