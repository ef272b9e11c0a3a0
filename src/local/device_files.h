/* The device files through which GPUs are reached: nvidiaN, by minor number and not by index, and
 * for a MIG instance two more in nvidia-caps. Those that all GPUs share, such as nvidiactl and
 * nvidia-uvm, are never listed. */
#pragma once

#include "local/gpus.h"

typedef struct DeviceFiles DeviceFiles;

/* `gpus` is of Gpu; what is needed of it is copied. */
DeviceFiles *device_files_create(const char *folder, const GArray *gpus);
void device_files_destroy(DeviceFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceFiles, device_files_destroy)

/* Whether each GPU that can be used has its files. */
bool device_files_check(const DeviceFiles *files, GError **error);

/* The dev_t of each one that the GPUs with these UUIDs don't need. The caller frees the array. */
GArray *device_files_of_others(const DeviceFiles *files, const GPtrArray *uuids, GError **error);
