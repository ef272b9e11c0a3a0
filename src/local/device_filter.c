#include "local/device_filter.h"

#include <fcntl.h>
#include <linux/bpf.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "local/cgroup_files.h"

#define PROGRAM_NAME "gpuaas_devices"

enum {
    MOST_PROGRAMS = 64, /* on one cgroup: the kernel's limit */
    TYPE_BITS = 0xffff, /* of access_type */
    /* Registers. */
    VERDICT = BPF_REG_0,
    REQUEST = BPF_REG_1,
    TYPE = BPF_REG_2,
    MAJOR = BPF_REG_3,
    MINOR = BPF_REG_4,
};

/* ---- v2 ---- */

/* The kernel wants every unused byte to be zero, which an initialiser doesn't promise. */
static union bpf_attr *cleared(union bpf_attr *request)
{
    return memset(request, 0, sizeof *request);
}

static int call_bpf(enum bpf_cmd command, union bpf_attr *request)
{
    return (int)syscall(SYS_bpf, command, request, sizeof *request);
}

static void emit(GArray *code, struct bpf_insn instruction)
{
    g_array_append_val(code, instruction);
}

static void emit_load(GArray *code, uint8_t target, size_t offset)
{
    emit(code, (struct bpf_insn){BPF_LDX | BPF_MEM | BPF_W, target, REQUEST, (int16_t)offset});
}

static void emit_skip(GArray *code, int16_t count, uint8_t test, uint8_t subject, unsigned value)
{
    emit(code, (struct bpf_insn){BPF_JMP | test, subject, .off = count, .imm = (int32_t)value});
}

/* Two instructions. */
static void emit_verdict(GArray *code, bool allows)
{
    emit(code, (struct bpf_insn){BPF_ALU64 | BPF_MOV, VERDICT, .imm = allows});
    emit(code, (struct bpf_insn){BPF_JMP | BPF_EXIT});
}

static int load_program(const GArray *devices)
{
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct bpf_insn));
    emit_load(code, TYPE, offsetof(struct bpf_cgroup_dev_ctx, access_type));
    emit_load(code, MAJOR, offsetof(struct bpf_cgroup_dev_ctx, major));
    emit_load(code, MINOR, offsetof(struct bpf_cgroup_dev_ctx, minor));
    emit(code, (struct bpf_insn){BPF_ALU64 | BPF_AND, TYPE, .imm = TYPE_BITS});
    emit_skip(code, 2, BPF_JEQ, TYPE, BPF_DEVCG_DEV_CHAR);
    emit_verdict(code, true);
    for (guint i = 0; i < devices->len; i++) {
        emit_skip(code, 3, BPF_JNE, MAJOR, major(g_array_index(devices, dev_t, i)));
        emit_skip(code, 2, BPF_JNE, MINOR, minor(g_array_index(devices, dev_t, i)));
        emit_verdict(code, false);
    }
    emit_verdict(code, true);
    union bpf_attr load;
    cleared(&load)->prog_type = BPF_PROG_TYPE_CGROUP_DEVICE;
    load.insns = (uintptr_t)code->data;
    load.insn_cnt = code->len;
    load.license = (uintptr_t) "";
    g_strlcpy(load.prog_name, PROGRAM_NAME, sizeof load.prog_name);
    return call_bpf(BPF_PROG_LOAD, &load);
}

static bool link_program(enum bpf_cmd command, int cgroup, int program)
{
    union bpf_attr link;
    cleared(&link)->attach_type = BPF_CGROUP_DEVICE;
    link.target_fd = (uint32_t)cgroup;
    link.attach_bpf_fd = (uint32_t)program;
    /* So that a program further down, such as a container's, adds to ours and can't replace it. */
    link.attach_flags = command == BPF_PROG_ATTACH ? BPF_F_ALLOW_MULTI : 0;
    return call_bpf(command, &link) == 0;
}

static void detach_if_ours(int cgroup, uint32_t id)
{
    union bpf_attr request;
    cleared(&request)->prog_id = id;
    int program = call_bpf(BPF_PROG_GET_FD_BY_ID, &request);
    if (program < 0)
        return;
    struct bpf_prog_info facts;
    cleared(&request)->info.bpf_fd = (uint32_t)program;
    request.info.info = (uintptr_t)memset(&facts, 0, sizeof facts);
    request.info.info_len = sizeof facts;
    if (call_bpf(BPF_OBJ_GET_INFO_BY_FD, &request) == 0 && g_str_equal(facts.name, PROGRAM_NAME))
        link_program(BPF_PROG_DETACH, cgroup, program);
    close(program);
}

/* Ours become one that denies `devices`, or none if that is NULL, with no gap in between. */
static bool replace_programs(const char *path, const GArray *devices, GError **error)
{
    int cgroup = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (cgroup < 0)
        return error_set_errno(error, ERROR_FAILED, "cannot open the cgroup %s", path);
    uint32_t earlier[MOST_PROGRAMS] = {0};
    union bpf_attr list;
    cleared(&list)->query.attach_type = BPF_CGROUP_DEVICE;
    list.query.target_fd = (uint32_t)cgroup;
    list.query.prog_ids = (uintptr_t)earlier;
    list.query.prog_cnt = MOST_PROGRAMS;
    uint32_t count = call_bpf(BPF_PROG_QUERY, &list) == 0 ? list.query.prog_cnt : 0;
    int program = devices ? load_program(devices) : -1;
    bool done = !devices || (program >= 0 && link_program(BPF_PROG_ATTACH, cgroup, program)) ||
                error_set_errno(error, ERROR_FAILED, "cannot put a BPF device filter on %s", path);
    for (uint32_t i = 0; done && i < count; i++)
        detach_if_ours(cgroup, earlier[i]);
    if (program >= 0)
        close(program);
    close(cgroup);
    return done;
}

/* ---- v1 ---- */

static bool write_rules(const char *cgroup, const char *file, const GArray *devices, GError **error)
{
    for (guint i = 0; i < devices->len; i++) {
        dev_t device = g_array_index(devices, dev_t, i);
        if (!cgroup_files_write(cgroup, file, error, "c %u:%u rwm", major(device), minor(device)))
            return false;
    }
    return true;
}

/* ---- Either ---- */

bool device_filter_deny(const char *cgroup, const GArray *devices, GError **error)
{
    return cgroup_files_version(cgroup) == 2 ? replace_programs(cgroup, devices, error)
                                             : write_rules(cgroup, "devices.deny", devices, error);
}

void device_filter_lift(const char *cgroup, const GArray *devices)
{
    if (cgroup_files_version(cgroup) == 2) {
        replace_programs(cgroup, NULL, NULL);
        return;
    }
    /* Unlike denying, allowing isn't passed down. */
    g_autoptr(GPtrArray) tree = cgroup_files_tree(cgroup);
    for (guint i = 0; i < tree->len; i++)
        write_rules(tree->pdata[i], "devices.allow", devices, NULL);
}

bool device_filter_try(const char *cgroup, GError **error)
{
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(dev_t));
    bool works = device_filter_deny(cgroup, none, error);
    device_filter_lift(cgroup, none);
    return works;
}
