#include "cli/diff_report.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/client.h"
#include "cli/print.h"
#include "cli/table.h"

static void print_promises(const char *lead, const json_t *promises)
{
    if (!json_array_size(promises))
        print_line("  %s%s", lead, json_is_null(promises) ? "no such team" : "no GPUs of its own");
    for (size_t i = 0; i < json_array_size(promises); i++) {
        const json_t *promise = json_array_get(promises, i);
        print_line("  %s%s: %s", lead, client_text(promise, "pool"),
                   client_text(promise, "message"));
    }
}

static void print_team(const json_t *team)
{
    const json_t *before = json_object_get(team, "before");
    const json_t *after = json_object_get(team, "after");
    if (json_equal(before, after)) {
        print_line("%s: the same promise", client_text(team, "name"));
        print_promises("", after);
        return;
    }
    print_line("%s:%s", client_text(team, "name"),
               client_flag(team, "largest_job_shrinks") ? " ITS LARGEST GUARANTEED JOB SHRINKS"
                                                        : "");
    print_promises("before  ", before);
    print_promises("after   ", after);
}

static void add_job(Table *table, const json_t *job)
{
    const char *namespace = client_text(job, "namespace");
    const char *effect = client_text(job, "effect");
    table_add(table, "%" PRId64, client_integer(job, "id"));
    if (json_is_integer(json_object_get(job, "core")))
        table_add(table, "(a replica of job %" PRId64 ")", client_integer(job, "core"));
    else
        table_add(table, "%s%s%s", namespace, *namespace ? "/" : "", client_text(job, "name"));
    table_add(table, "%s", client_text(job, "team"));
    table_add(table, "%s", client_text(job, "user"));
    table_add(table, "%g", client_number(job, "gpus"));
    if (g_str_equal(effect, "cannot-run"))
        table_add(table, "never run");
    else
        table_add(table, "be %s", effect);
    if (*client_text(job, "message"))
        table_add_note(table, client_text(job, "message"));
}

static void print_jobs(const json_t *jobs)
{
    if (!json_array_size(jobs)) {
        puts("No job would be affected now.");
        return;
    }
    g_autoptr(Table) table =
        table_create((const char *[]){">JOB", "NAME", "TEAM", "USER", ">GPUS", "WOULD", NULL});
    for (size_t i = 0; i < json_array_size(jobs); i++)
        add_job(table, json_array_get(jobs, i));
    table_print(table);
}

void diff_report_print(const json_t *diff)
{
    const json_t *teams = json_object_get(diff, "teams");
    for (size_t i = 0; i < json_array_size(teams); i++)
        print_team(json_array_get(teams, i));
    const json_t *jobs = json_object_get(diff, "jobs");
    if (!jobs)
        return;
    putchar('\n');
    print_jobs(jobs);
    if (client_flag(diff, "paused"))
        puts("\nPreemption is paused, so this leaves out what 'gpuaas resume' would then preempt.");
}
