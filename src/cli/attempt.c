#include "cli/attempt.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/command.h"
#include "local/supervisor.h"

struct Attempt {
    pid_t supervisor;
    Ending *ending; /* in memory that we share with it */
};

static Ending supervise(JobId job, char *const *command, const sigset_t *mask)
{
    Ending ending = {OUTCOME_UNSTARTED, NO_EXIT_STATUS};
    g_autoptr(GError) error = NULL;
    g_autofree char *path = client_job_path(job, "/supervisor");
    g_autoptr(json_t) answer = client_post(path, NULL, &error);
    const json_t *granted = json_object_get(answer, "terms");
    g_autoptr(Terms) terms = json_is_object(granted) ? terms_read(granted, &error) : NULL;
    if (terms)
        supervisor_run_attached(terms, command, mask, &ending, &error);
    if (error && !client_is_unreachable(error)) {
        command_say("%s", error->message);
        ending.outcome = OUTCOME_LOST;
    }
    return ending;
}

Attempt *attempt_start(JobId job, char *const *command, const sigset_t *mask, GError **error)
{
    Ending *ending =
        mmap(NULL, sizeof *ending, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (ending == MAP_FAILED) {
        error_set_errno(error, ERROR_FAILED, "cannot map memory");
        return NULL;
    }
    *ending = (Ending){OUTCOME_LOST, NO_EXIT_STATUS};
    Attempt *attempt = g_new(Attempt, 1);
    *attempt = (Attempt){fork(), ending};
    if (attempt->supervisor < 0) {
        error_set_errno(error, ERROR_FAILED, "cannot start the job's supervisor");
        attempt_destroy(attempt);
        return NULL;
    }
    if (attempt->supervisor == 0) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_SETMASK, &all, NULL);
        prctl(PR_SET_NAME, "gpuaas-job");
        *ending = supervise(job, command, mask);
        _exit(EXIT_DONE);
    }
    return attempt;
}

void attempt_destroy(Attempt *attempt)
{
    if (!attempt)
        return;
    munmap(attempt->ending, sizeof *attempt->ending);
    g_free(attempt);
}

void attempt_pass_signal(const Attempt *attempt, int signal)
{
    kill(attempt->supervisor, signal);
}

bool attempt_is_over(Attempt *attempt, Ending *ending)
{
    if (waitpid(attempt->supervisor, NULL, WNOHANG) == 0)
        return false;
    *ending = *attempt->ending;
    return true;
}
