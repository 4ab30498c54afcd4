/* ARM's semihosting calls, which RISC-V took over. The includer has defined `semihost`. */
enum { SYS_WRITE0 = 0x04, SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };

void board_print(const char *text) { semihost(SYS_WRITE0, text); }

static void leave(int status) {
    const uint32_t reason[2] = {APPLICATION_EXIT, (uint32_t)status};
    for (;;) semihost(SYS_EXIT_EXTENDED, reason);
}
