/* For a program whose instructions are counted: each call of count_mark ends one stretch and starts the next. */
#include "n2b.h"

__attribute__((noinline)) void count_mark(void) { __asm__ volatile("" ::: "memory"); }

__asm__(".pushsection .rodata.counted_model, \"a\"\n"
        ".balign 16\n"
        ".global counted_model\n"
        "counted_model: .incbin \"counted-model.bin\"\n"
        ".popsection");
extern const uint8_t counted_model[MODEL_SIZE];

/* The same nodes on every core, spread evenly over the model by the golden ratio. */
static inline uint32_t sample_node(uint32_t turn) {
    return (uint32_t)((uint64_t)((turn + 1) * 2654435769u) * NODES >> 32);
}
