/* gpuaas complete WORD... PARTIAL: for the scripts in deploy/completion. It prints what the shell
 * should offer: "files", "folders", "programs", or "words" and then a word, a tab and its meaning
 * on each line. The shell picks those that match. It never asks the service, so it never waits. */
#include <stdio.h>
#include <string.h>

#include "cli/client.h"
#include "cli/command.h"

static void offer(const char *prefix, const char *word, const char *meaning)
{
    printf("%s%s\t%s\n", prefix, word, meaning ? meaning : "");
}

static void offer_entries(const char *prefix, const GPtrArray *entries)
{
    puts("words");
    for (guint i = 0; i < entries->len; i++) {
        const struct argp_option *entry = entries->pdata[i];
        if (entry->name && !(entry->flags & OPTION_HIDDEN))
            offer(prefix, entry->name, entry->doc);
    }
}

static void offer_values(const struct argp_option *option)
{
    const char *value = option && option->arg ? option->arg : "";
    puts(g_str_equal(value, "FILE") ? "files" : g_str_equal(value, "DIR") ? "folders" : "words");
    g_auto(GStrv) choices = g_strsplit(g_ascii_islower(*value) ? value : "", "|", -1);
    for (char **choice = choices; *choice; choice++)
        offer("", *choice, NULL);
}

static bool takes_paths(const Syntax *syntax)
{
    for (guint i = 0; i < syntax->usages->len; i++)
        if (g_regex_match_simple("^[^-]*(FILE|DIR|RESULTS|\\.csv)", syntax->usages->pdata[i], 0, 0))
            return true;
    return false;
}

static bool offer_for_command(const Syntax *syntax, char **words, void *context)
{
    const char *partial = context;
    Reading reading = syntax_read(syntax, words, (int)g_strv_length(words));
    bool is_option = *partial == '-' && !reading.options_have_ended;
    if (reading.awaiting)
        offer_values(reading.awaiting);
    else if (is_option && partial[1] == '-' && strchr(partial, '='))
        offer_values(syntax_find_option(syntax, partial));
    else if (is_option)
        offer_entries("--", syntax->options);
    else if (!reading.first_argument && syntax->verbs->len)
        offer_entries("", syntax->verbs);
    else if (syntax->takes_command)
        puts(reading.first_argument ? "files" : "programs");
    else
        puts(takes_paths(syntax) ? "files" : "words");
    return true;
}

static void offer_commands(const char *partial)
{
    puts("words");
    if (*partial == '-') {
        offer("--", "help", "List the commands");
        offer("--", "version", "Print the version");
        return;
    }
    for (const Command *const *command = command_all(); *command; command++)
        if ((*command)->summary)
            offer("", (*command)->name, (*command)->summary);
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        command_say("this is for the shell's completion: gpuaas complete WORD... PARTIAL");
        return EXIT_USAGE;
    }
    int last = argc - 1;
    char *partial = g_steal_pointer(&argv[last]);
    int at = 1;
    while (at < last && client_option_words(argv[at]))
        at += client_option_words(argv[at]);
    at += at < last && g_str_equal(argv[at], "help");
    const Command *command = at < last ? command_find(argv[at]) : NULL;
    if (command && command->summary)
        return command_inspect(command, argv + at + 1, offer_for_command, partial) ? EXIT_DONE
                                                                                   : EXIT_FAILED;
    if (at == last)
        offer_commands(partial);
    else
        puts(g_str_equal(argv[last - 1], "--kubeconfig") ? "files" : "words");
    return EXIT_DONE;
}

const Command cmd_complete = {"complete", NULL, run};
