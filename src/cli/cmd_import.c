/* gpuaas import: turns another scheduler's configuration into a policy. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/wrap.h"
#include "export/output.h"
#include "import/kueue.h"
#include "import/notes.h"
#include "import/policy_text.h"

enum {
    OUTPUT = 256,
    MODEL,
    GPU_RESOURCE,
    JSON,
    COMMENT_WIDTH = 96,
};

static const struct argp_option OPTIONS[] = {
    {"output", OUTPUT, "FILE", 0, "Write the policy here instead of printing it"},
    {"model", MODEL, "FLAVOR=MODEL", 0, "The GPU model that a flavor means; may be repeated"},
    {"gpu-resource", GPU_RESOURCE, "NAME", 0, "Count this resource as GPUs; may be repeated"},
    {"json", JSON, NULL, 0, "Print the policy and the notes as JSON"},
    {0},
};

typedef struct {
    KueueOptions kueue;
    const char *output;
    bool json;
} Arguments;

static void parse_model(struct argp_state *state, char *value, GHashTable *models)
{
    char *model = strchr(value, '=');
    if (!model || model == value || !model[1] || !g_utf8_validate(value, -1, NULL)) {
        argp_error(state, "--model takes FLAVOR=MODEL, as in --model spot=H100");
        return;
    }
    *model++ = '\0';
    g_hash_table_insert(models, value, model);
}

static void check_files(const Arguments *arguments, const struct argp_state *state)
{
    const GPtrArray *paths = arguments->kueue.paths;
    if (!paths->len)
        argp_error(state, "use it as: gpuaas import kueue FILE..., where - is standard input");
    for (guint i = 0; i < paths->len; i++)
        if (output_is_same_file(arguments->output, paths->pdata[i]))
            argp_error(state, "--output would overwrite a file that is imported; name another");
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    Arguments *arguments = state->input;
    switch (key) {
    case OUTPUT:
        arguments->output = value;
        return 0;
    case MODEL:
        parse_model(state, value, arguments->kueue.models);
        return 0;
    case GPU_RESOURCE:
        g_ptr_array_add(arguments->kueue.gpu_resources, value);
        return 0;
    case JSON:
        arguments->json = true;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num > 0)
            g_ptr_array_add(arguments->kueue.paths, g_str_equal(value, "-") ? "/dev/stdin" : value);
        else if (!g_str_equal(value, "kueue"))
            argp_error(state, "only kueue can be imported; use it as: gpuaas import kueue FILE...");
        return 0;
    case ARGP_KEY_END:
        check_files(arguments, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* The notes stay with the policy, for whoever reviews it. */
static void add_comments(GString *out, const json_t *notes)
{
    g_string_append_printf(out, "# Imported from Kueue.%s\n",
                           json_array_size(notes) ? " Not carried over as it was:" : "");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        g_autofree char *note = notes_line(json_array_get(notes, i));
        g_autofree char *printable = text_printable(note);
        g_auto(GStrv) lines = wrap_lines(printable, COMMENT_WIDTH);
        for (char **line = lines; *line; line++)
            g_string_append_printf(out, "# %c %s\n", line == lines ? '-' : ' ', *line);
    }
}

static int deliver(const Arguments *arguments, const json_t *result)
{
    const json_t *notes = json_object_get(result, "notes");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    add_comments(text, notes);
    policy_text_add(text, json_object_get(result, "policy"));
    if (arguments->output && !output_write(arguments->output, text, &error))
        return command_fail(error);
    if (arguments->json) {
        command_print_json(result);
        return EXIT_DONE;
    }
    if (!arguments->output)
        fputs(text->str, stdout);
    bool has_seen_notes = !arguments->output && isatty(STDOUT_FILENO);
    for (size_t i = 0; !has_seen_notes && i < json_array_size(notes); i++) {
        g_autofree char *note = notes_line(json_array_get(notes, i));
        command_say("%s", note);
    }
    return EXIT_DONE;
}

static int run(int argc, char **argv)
{
    static const struct argp PARSER = {
        OPTIONS, parse_option, "kueue FILE...",
        "Turns Kueue's ClusterQueues, LocalQueues, Cohorts, ResourceFlavors, Topologies and "
        "WorkloadPriorityClasses into a policy, and lists what it could not carry over. The files "
        "are YAML or JSON; - is standard input. Namespaces and Nodes among them say what the "
        "selectors and the flavors select.\v"
        "Example:\n"
        "  kubectl get -A -o yaml clusterqueues,localqueues,cohorts,resourceflavors \\\n"
        "    > kueue.yaml\n"
        "  kubectl get -o yaml workloadpriorityclasses,namespaces,nodes > more.yaml\n"
        "  gpuaas import kueue kueue.yaml more.yaml --output policy.yaml"};
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GHashTable) models = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) gpu_resources = g_ptr_array_new();
    Arguments arguments = {{paths, models, gpu_resources}};
    command_parse(&PARSER, argc, argv, &arguments);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) result = kueue_import(&arguments.kueue, &error);
    return result ? deliver(&arguments, result) : command_fail(error);
}

const Command cmd_import = {"import", "Turn Kueue's queues and quotas into a policy", run};
