/* Makes a job of a process that already uses GPUs. The job's command is `gpuaas follow-process`,
 * which passes notice on and ends with the process; escapees.h keeps the deadline. */
#pragma once

#include "service/api.h"

/* `gpus` is of Gpu, or NULL if they are fake. It sets the call's job. */
bool adoption_adopt(Call *call, const GArray *gpus, GError **error);
