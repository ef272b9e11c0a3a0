/* What a server's processes leave for each other: endings and deadlines, which a job's user can
 * write, handles, terms and stored commands. Also the list of --fake-gpus. */
#include "fuzz/fuzz.h"
#include "local/ending_file.h"
#include "local/gpus.h"
#include "local/handle.h"
#include "local/launch.h"
#include "local/run_files.h"
#include "local/terms.h"

void fuzz_target(const char *bytes, size_t size)
{
    const char *path = fuzz_file("ending", bytes, size);
    Ending ending = ending_file_read(path, (ProcessId){0}, 1);
    g_assert(ending.exit_status == NO_EXIT_STATUS ||
             ending.exit_status == (uint8_t)ending.exit_status);
    Millis deadline = run_files_read_deadline(path);
    g_assert(deadline >= 0 && deadline <= NEVER);

    g_autoptr(GArray) supervisors = handle_supervisors(bytes);
    g_autofree char *handle = handle_to_text(handle_from_text(bytes), supervisors);
    g_autoptr(GArray) again = handle_supervisors(handle);
    g_assert_cmpuint(again->len, ==, supervisors->len);

    GError *error = NULL;
    g_autoptr(json_t) json = json_loadb(bytes, size, 0, NULL);
    g_autoptr(Terms) terms = terms_read(json, &error);
    fuzz_check(terms, &error);
    g_autoptr(Launch) launch = launch_from_text(bytes, &error);
    fuzz_check(launch, &error);
    g_autoptr(GArray) gpus = gpus_fake(bytes, &error);
    fuzz_check(gpus, &error);
}
