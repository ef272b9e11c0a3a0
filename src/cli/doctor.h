/* The checks of `gpuaas doctor`. Each adds at least one finding, and leaves nothing changed. */
#pragma once

#include "base/json.h"
#include "local/gpus.h"

typedef struct {
    const char *state_path;
    const char *policy_path; /* NULL for the usual one, which may be absent */
    const char *fake_gpus;
    const char *cgroup_root;
    const char *device_dir;
    uid_t owner;    /* who runs the service, or would */
    json_t *status; /* of the running service; or NULL, and then `silence` says why */
    GError *silence;
    GArray *gpus;      /* of Gpu, once the driver has been checked; or NULL */
    const char *check; /* the one under way */
    json_t *findings;
} Doctor;

/* `fix` is a command or an instruction, and is taken over. */
void doctor_pass(Doctor *doctor, const char *format, ...) G_GNUC_PRINTF(2, 3);
void doctor_warn(Doctor *doctor, char *fix, const char *format, ...) G_GNUC_PRINTF(3, 4);
void doctor_fail(Doctor *doctor, char *fix, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For one of our errors, which read "cause; fix". `usual_fix` is for one that has no fix. */
void doctor_fail_with(Doctor *doctor, const char *error, const char *usual_fix);

/* A fix that can be pasted into a shell. */
char *doctor_command(const char *command, const char *path);

/* In doctor_machine.c. */
void doctor_check_driver(Doctor *doctor);
void doctor_check_devices(Doctor *doctor);
void doctor_check_cgroups(Doctor *doctor);

/* In doctor_files.c. */
void doctor_check_state(Doctor *doctor);
void doctor_check_socket(Doctor *doctor);
/* That only the owner can change or replace the file or folder. It adds nothing if that is so. */
void doctor_check_guarded(Doctor *doctor, const char *path);

/* In doctor_policy.c. */
void doctor_check_policy(Doctor *doctor);

/* In doctor_service.c. Asking comes before all checks. */
void doctor_ask_service(Doctor *doctor);
void doctor_check_service(Doctor *doctor);
