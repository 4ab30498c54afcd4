/* A qemu plugin. Each time the guest reaches the address in its argument, mark=HEX, it logs how many instructions
 * have run since the last time. Distributions ship no qemu-plugin.h, so what it uses is declared here. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct qemu_plugin_tb;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*translated)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *block, void (*runs)(unsigned, void *), int flags,
                                          void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *block);

int qemu_plugin_version = PLUGIN_VERSION;
static unsigned long long mark, count;

static void block_runs(unsigned cpu, void *instructions) { (void)cpu, count += (uintptr_t)instructions; }

static void mark_runs(unsigned cpu, void *unused) {
    (void)cpu, (void)unused;
    fprintf(stderr, "instructions %llu\n", count);
    count = 0;
}

static void translated(uint64_t id, struct qemu_plugin_tb *block) {
    (void)id;
    qemu_plugin_register_vcpu_tb_exec_cb(block, qemu_plugin_tb_vaddr(block) == mark ? mark_runs : block_runs, 0,
                                         (void *)(uintptr_t)qemu_plugin_tb_n_insns(block));
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    (void)info;
    if (argc != 1 || sscanf(argv[0], "mark=%llx", &mark) != 1) return 1;
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    return 0;
}
