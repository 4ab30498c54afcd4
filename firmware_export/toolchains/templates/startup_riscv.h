__asm__(".pushsection .vectors, \"ax\"\n"
        ".global reset\n"
        "reset: la sp, stack_top\n"
        "la t0, fault\n"
        ".insn i SYSTEM, 1, zero, t0, 0x305\n" /* csrw mtvec, t0: assemblers differ on whether rv32imc has it */
        "j start\n"
        ".popsection");

/* qemu knows the call by these three instructions, uncompressed and within one page. */
static void semihost(uint32_t operation, const void *argument) {
    register uint32_t a0 __asm__("a0") = operation;
    register const void *a1 __asm__("a1") = argument;
    __asm__ volatile(".balign 16\n.option push\n.option norvc\n"
                     "slli zero, zero, 0x1f\nebreak\nsrai zero, zero, 7\n"
                     ".option pop"
                     : "+r"(a0)
                     : "r"(a1)
                     : "memory");
}

#include "semihosting.h"
