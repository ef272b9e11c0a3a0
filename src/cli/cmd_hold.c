/* gpuaas hold and release: keep waiting jobs out of the queue, and let them back in.
 * Release also ends a reservation. */
#include "cli/client.h"
#include "cli/job_selection.h"
#include "cli/session.h"

static int hold(int argc, char **argv)
{
    static const struct argp help = {.doc =
                                         "Keeps waiting jobs from starting, until 'gpuaas release'."
                                         "\vExample:\n"
                                         "  gpuaas hold 12"};
    g_auto(JobSelection) selection = {0};
    job_selection_parse(&selection, argc, argv, &help, NULL);
    return job_selection_act(&selection, &(JobAction){"/hold", NULL, job_is_waiting, "waits"});
}

static bool is_held(const json_t *job)
{
    return job_is_waiting(job) && *client_text(job, "held_by");
}

static int release(int argc, char **argv)
{
    static const struct argp help = {
        .doc = "Lets held jobs back into the queue, and ends reservations that are not held. With "
               "no id it means GPUAAS_JOB_ID, or else your only reservation."
               "\vExample:\n"
               "  gpuaas release 12"};
    g_auto(JobSelection) selection = {.may_be_empty = true};
    job_selection_parse(&selection, argc, argv, &help, NULL);
    if (!selection.ids->len && selection.sweep == NO_ID) {
        g_autoptr(GError) error = NULL;
        JobId id = session_choose(false, &error);
        if (id == NO_ID)
            return command_fail(error);
        g_array_append_val(selection.ids, id);
    }
    return job_selection_act(&selection, &(JobAction){"/release", NULL, is_held, "is held"});
}

const Command cmd_hold = {"hold", "Keep waiting jobs from starting", hold};
const Command cmd_release = {"release", "Let held jobs start, or end a reservation", release};
