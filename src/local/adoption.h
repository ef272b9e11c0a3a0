/* Makes a job of a process that already uses GPUs. The job's command is `gpuaas follow-process`,
 * which passes notice on, keeps the deadline and ends with the process; escapees.h backs it up. */
#pragma once

#include "local/intake.h"
#include "service/api.h"

/* `gpus` is of Gpu, or NULL if they are fake. It sets the call's job. */
bool adoption_adopt(Call *call, Intake *intake, const GArray *gpus, GError **error);
