/* Start-up for an emulated microcontroller. Output and main's result leave by semihosting. */
#include <stddef.h>
#include <stdint.h>

#include "board.h"

extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
int main(void);
static void leave(int status);

__attribute__((used)) static void start(void) {
    const uint32_t *from = data_image;
    for (volatile uint32_t *word = data_start; word < data_end; word++) *word = *from++;
    for (volatile uint32_t *word = bss_start; word < bss_end; word++) *word = 0;
    leave(main());
}

__attribute__((used, aligned(4))) static void fault(void) {
    enum { FAULT_STATUS = 70 };
    board_print("hard fault\n");
    leave(FAULT_STATUS);
}

/* Each gives `reset`, `leave` and `board_print`. */
#if defined(__riscv)
#include "startup_riscv.h"
#elif defined(__XTENSA__)
#include "startup_xtensa.h"
#else
#include "startup_cortex_m.h"
#endif

/* gcc may call these two for a struct copy or initialiser, even in freestanding code. */
void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    return to;
}

void *memset(void *to, int value, size_t size) {
    for (size_t i = 0; i < size; i++) ((volatile uint8_t *)to)[i] = (uint8_t)value;
    return to;
}
