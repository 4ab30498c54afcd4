/* For each model file: the kernel, then the top 20 of its first and last node, with each hit scored again as a pair. */
#include <stdio.h>

#include "n2b.h"

static uint32_t bytes[1 << 21];

int main(int count, char **paths) {
    for (int path = 1; path < count; path++) {
        FILE *file = fopen(paths[path], "rb");
        n2b_model model;
        if (!file || n2b_open(&model, bytes, fread(bytes, 1, sizeof bytes, file)) || fclose(file)) return 1;
        printf("%s", n2b_kernel_name(&model));
        for (uint32_t node = 0; node < model.nodes; node += model.nodes - 1) {
            n2b_hit hits[20];
            uint32_t found;
            int32_t score;
            if (n2b_top_k(&model, node, hits, 20, &found)) return 2;
            for (uint32_t rank = 0; rank < found; rank++) {
                if (n2b_score(&model, node, hits[rank].node, &score) || score != hits[rank].score) return 3;
                printf(" %lu:%ld", (unsigned long)hits[rank].node, (long)score);
            }
        }
        puts("");
    }
    return 0;
}
