/* gpuaas doctor: checks a server, and gives the fix for each problem. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/doctor.h"
#include "cli/print.h"
#include "cli/server_options.h"
#include "local/server.h"

enum {
    KEY_JSON = 0x100
};

static const struct argp_option OPTIONS[] = {
    {"json", KEY_JSON, NULL, 0, "Print JSON"},
    {0},
};

static const struct {
    const char *name;
    void (*run)(Doctor *doctor);
} CHECKS[] = {
    {"driver", doctor_check_driver},   {"devices", doctor_check_devices},
    {"cgroups", doctor_check_cgroups}, {"state", doctor_check_state},
    {"socket", doctor_check_socket},   {"policy", doctor_check_policy},
    {"service", doctor_check_service},
};

typedef struct {
    ServerOptions server;
    bool json;
} Options;

static error_t parse_option(int key, char *value G_GNUC_UNUSED, struct argp_state *state)
{
    Options *options = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &options->server;
    options->json |= key == KEY_JSON;
    return key == KEY_JSON ? 0 : ARGP_ERR_UNKNOWN;
}

static char *find_state(void)
{
    const char *socket = g_getenv("GPUAAS_SOCKET");
    if (socket && *socket)
        return g_path_get_dirname(socket);
    return geteuid() == 0 || g_file_test(STATE_DIR_OF_SYSTEM, G_FILE_TEST_IS_DIR)
               ? g_strdup(STATE_DIR_OF_SYSTEM)
               : state_dir_of_user();
}

static uid_t find_owner(const char *state_path)
{
    struct stat facts;
    return stat(state_path, &facts) == 0 && facts.st_uid == 0 ? 0 : geteuid();
}

static json_int_t count(const json_t *findings, const char *result)
{
    json_int_t total = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        total += g_str_equal(client_text(json_array_get(findings, i), "result"), result);
    return total;
}

static void print_report(const json_t *report)
{
    const json_t *findings = json_object_get(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        print_line("%-8s %-8s %s", client_text(finding, "result"), client_text(finding, "check"),
                   client_text(finding, "message"));
        if (*client_text(finding, "fix"))
            print_line("%17s fix: %s", "", client_text(finding, "fix"));
    }
    int problems = (int)client_integer(report, "problems");
    int warnings = (int)client_integer(report, "warnings");
    printf("\n%d problem%s, %d warning%s\n", problems, problems == 1 ? "" : "s", warnings,
           warnings == 1 ? "" : "s");
}

static json_t *examine(Doctor *doctor)
{
    doctor->owner = find_owner(doctor->state_path);
    doctor->findings = json_array();
    doctor_ask_service(doctor);
    for (size_t i = 0; i < G_N_ELEMENTS(CHECKS); i++) {
        doctor->check = CHECKS[i].name;
        CHECKS[i].run(doctor);
    }
    json_decref(doctor->status);
    g_clear_error(&doctor->silence);
    g_clear_pointer(&doctor->gpus, g_array_unref);
    return json_pack("{sI sI so}", "problems", count(doctor->findings, "problem"), "warnings",
                     count(doctor->findings, "warning"), "findings", doctor->findings);
}

static int run(int argc, char **argv)
{
    static const struct argp_child children[] = {
        {&SERVER_OPTIONS_PARSER,
         .header = "As for 'gpuaas serve', though by default it checks the service that clients "
                   "would use, and that one's policy:"},
        {0}};
    static const struct argp parser = {
        OPTIONS, parse_option, .children = children,
        .doc = "Checks this server's driver, device files, cgroups, permissions, policy and "
               "service, and prints the fix for each problem. It changes nothing.\v"
               "The exit status is 1 if there is a problem, and 0 if there are at most warnings."
               "\n\nExample:\n"
               "  gpuaas doctor"};
    Options options = {0};
    command_parse(&parser, argc, argv, &options);
    const ServerOptions *server = &options.server;
    Doctor *doctor = &(Doctor){server->state_path, server->policy_path, server->fake_gpus,
                               server->enforcement.cgroup_root, server->enforcement.device_dir};
    g_autoptr(GError) error = NULL;
    if (doctor->fake_gpus && !(doctor->gpus = gpus_fake(doctor->fake_gpus, &error)))
        return command_fail(error);
    g_autofree char *given = doctor->state_path ? g_strdup(doctor->state_path) : find_state();
    g_autofree char *state_path = g_canonicalize_filename(given, NULL);
    doctor->state_path = state_path;
    g_autoptr(json_t) report = examine(doctor);
    command_show(report, NULL, options.json, print_report);
    return client_integer(report, "problems") ? EXIT_FAILED : EXIT_DONE;
}

const Command cmd_doctor = {"doctor", "Check this server, and say how to fix what is wrong", run};
