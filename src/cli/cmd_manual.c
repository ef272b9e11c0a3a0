/* gpuaas manual: prints the reference of all commands, for the man page and docs/cli.md. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/manual.h"
#include "service/state_dir.h"

#define INDENT "  "

typedef struct {
    const char *name;
    const char *meaning;
} Term;

static const Term STATUSES[] = {
    {"0", "Done"},
    {"1", "Failed"},
    {"2", "Wrong usage or input"},
    {0},
};

static const Term VARIABLES[] = {
    {"GPUAAS_SOCKET", "The gpuaas.sock of the service to ask (default: the system's, or your own)"},
    {"KUBECONFIG", "The cluster, for 'kubectl gpuaas' and --context"},
    {"NO_COLOR", "Unless it is empty, 'gpuaas logs' drops a job's colours on a terminal. gpuaas "
                 "has none of its own."},
    {"COLUMNS", "The width to wrap to on a terminal"},
    {0},
};

static const Term FILES[] = {
    {"/etc/gpuaas/policy.yaml", "The policy; without root, in ~/.config/gpuaas"},
    {STATE_DIR_OF_SYSTEM,
     "The socket, the ledger and the jobs' logs; without root, ~/.local/state/gpuaas"},
    {0},
};

typedef struct {
    const ManualForm *form;
    const Command *command;
    const char *parent; /* the name of the page that has this subcommand; or NULL */
} Page;

static bool is_code(const char *line)
{
    return line && g_str_has_prefix(line, INDENT);
}

static void write_text(const ManualForm *form, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) code = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        if (!is_code(*line)) {
            if (**line)
                form->paragraph(*line);
            continue;
        }
        g_string_append_printf(code, "%s\n", *line + strlen(INDENT));
        if (!is_code(line[1])) {
            form->code(code->str);
            g_string_truncate(code, 0);
        }
    }
}

static char *spell(const struct argp_option *option)
{
    GString *text = g_string_new(NULL);
    if (syntax_letter(option))
        g_string_printf(text, "-%c, ", syntax_letter(option));
    g_string_append_printf(text, "--%s", option->name);
    if (option->arg)
        g_string_append_printf(text, option->flags & OPTION_ARG_OPTIONAL ? "[=%s]" : " %s",
                               option->arg);
    return g_string_free(text, FALSE);
}

static void write_options(const ManualForm *form, const GPtrArray *options)
{
    bool has_begun = false;
    for (guint i = 0; i < options->len; i++) {
        const struct argp_option *option = options->pdata[i];
        if (option->flags & OPTION_HIDDEN || option->key == 'h')
            continue;
        if (!option->name) {
            form->paragraph(option->doc);
        } else {
            g_autofree char *term = spell(option);
            if (!has_begun)
                form->begin_terms("Option");
            form->term(term, option->doc ? option->doc : "");
        }
        has_begun = option->name != NULL;
    }
}

static bool write_page(const Syntax *syntax, char **words G_GNUC_UNUSED, void *context)
{
    const Page *page = context;
    if (g_strcmp0(syntax->name, page->parent) == 0)
        return true; /* a subcommand with no options of its own */
    g_autoptr(GString) usages = g_string_new(NULL);
    for (guint i = 0; i < syntax->usages->len; i++) {
        const char *usage = syntax->usages->pdata[i];
        g_string_append_printf(usages, "%s [OPTION...]%s%s\n", syntax->name, *usage ? " " : "",
                               usage);
    }
    page->form->command(syntax->name);
    page->form->code(usages->str);
    write_text(page->form, syntax->about->str);
    write_options(page->form, syntax->options);
    write_text(page->form, syntax->notes->str);

    Page below = {page->form, page->command, syntax->name};
    bool is_whole = true;
    for (guint i = 0; is_whole && !page->parent && i < syntax->verbs->len; i++) {
        const struct argp_option *verb = syntax->verbs->pdata[i];
        is_whole = command_inspect(page->command, (char *[]){(char *)verb->name, NULL}, write_page,
                                   &below);
    }
    return is_whole;
}

static void write_terms(const ManualForm *form, const char *title, const char *heading,
                        const Term *terms)
{
    form->section(title);
    form->begin_terms(heading);
    for (; terms->name; terms++)
        form->term(terms->name, terms->meaning);
}

static int write_manual(const ManualForm *form)
{
    form->begin("share GPUs between teams");
    form->section("Synopsis");
    form->code("gpuaas COMMAND [OPTION...]\nkubectl gpuaas COMMAND [OPTION...]\n");
    form->section("Description");
    form->paragraph(COMMAND_TAGLINE);
    form->paragraph("Every command takes -h or --help. Results go to standard output, and messages "
                    "to standard error. No command asks a question, and one whose reader has gone "
                    "ends quietly.");
    form->begin_terms("Command");
    for (const Command *const *command = command_all(); *command; command++)
        if ((*command)->summary)
            form->term((*command)->name, (*command)->summary);
    form->section("Each command");
    for (const Command *const *command = command_all(); *command; command++) {
        if ((*command)->summary &&
            !command_inspect(*command, (char *[]){NULL}, write_page, &(Page){form, *command})) {
            command_say("cannot write the page of '%s'", (*command)->name);
            return EXIT_FAILED;
        }
    }
    write_terms(form, "Exit status", "Status", STATUSES);
    form->paragraph("'run', 'shell' and 'wait' also pass on a job's own.");
    write_terms(form, "Environment", "Variable", VARIABLES);
    write_terms(form, "Files", "Path", FILES);
    return EXIT_DONE;
}

static int run(int argc, char **argv)
{
    const ManualForm *const forms[] = {&MANUAL_MAN, &MANUAL_MARKDOWN};
    for (size_t i = 0; argc == 2 && i < G_N_ELEMENTS(forms); i++)
        if (g_str_equal(argv[1], forms[i]->name))
            return write_manual(forms[i]);
    command_say("use it as: gpuaas manual man, or gpuaas manual markdown");
    return EXIT_USAGE;
}

const Command cmd_manual = {"manual", NULL, run};
