#include "unit.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "local/ending_file.h"
#include "local/process.h"

TEST(a_reused_pid_is_never_signalled)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        pause();
        _exit(0);
    }
    ProcessFacts facts;
    assert_true(process_look_up(child, &facts));
    ProcessId earlier = facts.id;
    earlier.start_ticks--;
    ProcessId before_reboot = facts.id;
    before_reboot.boot++;
    assert_false(process_signal(earlier, SIGKILL, 0));
    assert_int_equal(errno, ESRCH);
    assert_false(process_signal(before_reboot, SIGKILL, 0));
    assert_true(process_is_gone(earlier));
    assert_false(process_is_gone(facts.id));

    assert_true(process_signal(process_from_text(process_to_text(facts.id).text), SIGTERM, 0));
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WTERMSIG(status), SIGTERM);
    assert_true(process_is_gone(facts.id));
}

TEST(a_process_cannot_hide_behind_its_name)
{
    prctl(PR_SET_NAME, ") Z 1 \nUid:\t7");
    ProcessFacts facts;
    uid_t uid = 0;
    assert_true(process_look_up(getpid(), &facts));
    assert_true(facts.alive);
    assert_int_equal(facts.parent, getppid());
    assert_true(process_real_uid(getpid(), &uid));
    assert_int_equal(uid, getuid());
}

TEST(an_ending_that_makes_no_sense_is_lost)
{
    ProcessFacts self;
    assert_true(process_look_up(getpid(), &self));
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("gpuaas-ending-XXXXXX", &path, NULL);
    assert_int_equal(ending_file_read(path, self.id, 0).outcome, OUTCOME_UNSTARTED);
    assert_true(ending_file_write(file, (Ending){OUTCOME_STOPPED, 143, 5000}, NULL));
    close(file);
    Ending ending = ending_file_read(path, self.id, 0);
    assert_int_equal(ending.outcome, OUTCOME_STOPPED);
    assert_int_equal(ending.exit_status, 143);
    assert_int_equal(ending.at, 5000);

    const char *nonsense[] = {
        "{\"outcome\": \"exi",
        "[]",
        "{\"outcome\": \"exited\", \"exit_status\": 256, \"at_ms\": 1}",
        "{\"outcome\": \"fine\", \"exit_status\": 0, \"at_ms\": 1}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(nonsense); i++) {
        assert_true(g_file_set_contents(path, nonsense[i], -1, NULL));
        assert_int_equal(ending_file_read(path, self.id, 0).outcome, OUTCOME_LOST);
    }
    unlink(path);
    assert_int_equal(ending_file_read(path, self.id, 0).outcome, OUTCOME_LOST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reused_pid_is_never_signalled),
        cmocka_unit_test(a_process_cannot_hide_behind_its_name),
        cmocka_unit_test(an_ending_that_makes_no_sense_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
