/* A qemu plugin. Each time the guest reaches MARK, it logs how many instructions have run since the last time, and how
 * often they missed the flash cache, if the build describes one. Distributions ship no qemu-plugin.h, so what it uses
 * is declared here. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct qemu_plugin_tb;
struct qemu_plugin_insn;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*translated)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *block, void (*runs)(unsigned, void *), int flags,
                                          void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *instruction,
                                      void (*accesses)(unsigned, uint32_t, uint64_t, void *), int flags, int kinds,
                                      void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *instruction);
enum { NO_REGISTERS = 0, READS_AND_WRITES = 3 };

int qemu_plugin_version = PLUGIN_VERSION;
static unsigned long long instructions, misses;

typedef struct {
    uint64_t start, end, instructions;
} Block;

#ifdef CACHE_SIZE
enum { SETS = CACHE_SIZE / CACHE_LINE / CACHE_WAYS };
static uint64_t cache[SETS][CACHE_WAYS]; /* each set's lines, latest used first; 1 is added, so that 0 is empty */

static void read_line(uint64_t line) {
    uint64_t *set = cache[line % SETS], moving = line + 1;
    for (int way = 0; way < CACHE_WAYS; way++) {
        uint64_t was = set[way];
        set[way] = moving;
        if (was == line + 1) return;
        moving = was;
    }
    misses++;
}

static void fetch(const Block *block) {
    for (uint64_t line = block->start / CACHE_LINE; line * CACHE_LINE < block->end; line++) read_line(line);
}

static void accesses(unsigned cpu, uint32_t kind, uint64_t address, void *unused) {
    (void)cpu, (void)kind, (void)unused;
    if (address - RAM_START >= RAM_SIZE) read_line(address / CACHE_LINE);
}

static void watch(struct qemu_plugin_insn *instruction) {
    qemu_plugin_register_vcpu_mem_cb(instruction, accesses, NO_REGISTERS, READS_AND_WRITES, NULL);
}
#else
static void fetch(const Block *block) { (void)block; }
static void watch(struct qemu_plugin_insn *instruction) { (void)instruction; }
#endif

static void block_runs(unsigned cpu, void *data) {
    const Block *block = data;
    (void)cpu;
    if (block->start == MARK) {
        fprintf(stderr, "counted %llu %llu\n", instructions, misses);
        instructions = misses = 0;
    } else {
        instructions += block->instructions;
        fetch(block);
    }
}

static void translated(uint64_t id, struct qemu_plugin_tb *translation) {
    Block *block = malloc(sizeof *block); /* needed until qemu exits */
    (void)id;
    block->start = block->end = qemu_plugin_tb_vaddr(translation);
    block->instructions = qemu_plugin_tb_n_insns(translation);
    for (size_t index = 0; index < block->instructions; index++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(translation, index);
        block->end += qemu_plugin_insn_size(instruction);
        watch(instruction);
    }
    qemu_plugin_register_vcpu_tb_exec_cb(translation, block_runs, NO_REGISTERS, block);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    (void)info, (void)argc, (void)argv;
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    return 0;
}
