/* gpuaas shell: waits for GPUs, and opens the user's shell on them. */
#include <pwd.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/foreground.h"
#include "cli/session.h"
#include "local/bytes.h"

static error_t parse_option(int key, char *value G_GNUC_UNUSED, struct argp_state *state)
{
    JobOptions *options = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = options;
    } else if (key == ARGP_KEY_ARG) {
        options->command = state->argv + state->next - 1;
        state->next = state->argc;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static char *find_shell(void)
{
    const char *chosen = g_getenv("SHELL");
    if (chosen && *chosen)
        return g_strdup(chosen);
    const struct passwd *account = getpwuid(getuid());
    return g_strdup(account && *account->pw_shell ? account->pw_shell : "/bin/sh");
}

static int run(int argc, char **argv)
{
    const struct argp_child children[] = {{session_parser()}, {0}};
    const struct argp parser = {
        NULL, parse_option, "[[--] COMMAND [ARGUMENT...]]",
        "Waits for GPUs, and opens your shell on them, or another interactive command such as "
        "ipython. Leaving it frees them. Unlike 'gpuaas run' it borrows from no owner unless you "
        "ask, warns before its time limit, and can be extended.\v" FOREGROUND_EXIT_HELP
        "\n\nExample:\n"
        "  gpuaas shell --gpus 1 --for 4h",
        children};
    g_autofree char *shell = find_shell();
    g_autoptr(json_t) request = json_pack("{ss sb}", "session", "shell", "attached", true);
    JobOptions options = {.request = request, .command = (char *[]){shell, NULL}};
    client_parse(&parser, argc, argv, &options);
    if (options.dry_run)
        return job_options_dry_run(&options);
    json_object_set_new(request, "command", bytes_list_to_json(options.command));
    return foreground_run(request, options.command);
}

const Command cmd_shell = {"shell", "Open a shell on GPUs", run};
