/* An exception comes to a fixed place in the table at VECBASE, so the whole table slides into `fault`. */
__asm__(".pushsection .vectors, \"ax\"\n"
        "exceptions: j reset\n" /* the core starts here */
        ".balign 4\n"
        ".rept 64\n nop.n\n .endr\n"
        "call0 fault\n"
        ".balign 4\n"
        "stack_address: .word stack_top\n"
        "exceptions_address: .word exceptions\n"
        ".global reset\n"
        "reset: l32r a1, stack_address\n"
        "l32r a2, exceptions_address\n"
        "wsr a2, vecbase\n"
        "call0 start\n"
        ".popsection");

enum { SYS_EXIT = 1, SYS_WRITE = 4, STANDARD_OUTPUT = 1 };

static void simcall(uint32_t operation, uint32_t first, const void *second, uint32_t third) {
    register uint32_t a2 __asm__("a2") = operation, a3 __asm__("a3") = first, a5 __asm__("a5") = third;
    register const void *a4 __asm__("a4") = second;
    __asm__ volatile("simcall" : "+r"(a2), "+r"(a3) : "r"(a4), "r"(a5) : "memory");
}

void board_print(const char *text) {
    uint32_t length = 0;
    while (text[length]) length++;
    simcall(SYS_WRITE, STANDARD_OUTPUT, text, length);
}

static void leave(int status) {
    for (;;) simcall(SYS_EXIT, (uint32_t)status, NULL, 0);
}
