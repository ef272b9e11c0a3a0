/* The running service: whether it answers, and what it warns of. */
#include <unistd.h>

#include "cli/client.h"
#include "cli/doctor.h"
#include "cli/timer.h"
#include "service/state_dir.h"

enum {
    PATIENCE_S = 10
};

void doctor_ask_service(Doctor *doctor)
{
    int timer = timer_start(PATIENCE_S * SECOND_MS, NULL);
    g_autofree char *socket = g_build_filename(doctor->state_path, STATE_DIR_SOCKET, NULL);
    g_setenv("GPUAAS_SOCKET", socket, TRUE);
    doctor->status = client_get_unless("/status", timer, &doctor->silence);
    close(timer);
}

static void explain_silence(Doctor *doctor)
{
    if (!doctor->silence)
        doctor_fail(doctor, g_strdup("systemctl restart gpuaas (running jobs go on)"),
                    "it did not answer within %d s", PATIENCE_S);
    else if (g_str_has_prefix(doctor->silence->message, "no service is running"))
        doctor_fail(doctor,
                    g_strdup(doctor->owner ? "gpuaas serve"
                                           : "systemctl enable --now gpuaas; if that fails, "
                                             "'journalctl -u gpuaas' says why"),
                    "none is running in %s", doctor->state_path);
    else
        doctor_fail_with(doctor, doctor->silence->message, "see its log: journalctl -u gpuaas");
}

/* The service finds for itself much of what the other checks do. */
static bool is_known(const Doctor *doctor, const char *warning)
{
    for (size_t i = 0; i < json_array_size(doctor->findings); i++)
        if (g_str_has_prefix(warning, client_text(json_array_get(doctor->findings, i), "message")))
            return true;
    return false;
}

void doctor_check_service(Doctor *doctor)
{
    if (!doctor->status) {
        explain_silence(doctor);
        return;
    }
    size_t gpus = json_array_size(json_object_get(doctor->status, "gpus"));
    doctor_pass(doctor, "it answers, and has %zu %sGPU%s", gpus,
                client_flag(doctor->status, "fake_gpus") ? "fake " : "", gpus == 1 ? "" : "s");
    const json_t *warnings = json_object_get(doctor->status, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        if (warning && !is_known(doctor, warning))
            doctor_fail_with(doctor, warning, "see 'gpuaas status', and the service's log");
    }
    if (doctor->owner == 0 && *client_text(doctor->status, "advisory") &&
        !client_flag(doctor->status, "fake_gpus"))
        doctor_warn(doctor, g_strdup("fix the cgroups and the devices, and restart the service"),
                    "%s", client_text(doctor->status, "advisory"));
    if (client_flag(doctor->status, "paused"))
        doctor_warn(doctor, g_strdup("gpuaas resume"),
                    "preemption is paused, so owners wait for borrowers");
}
