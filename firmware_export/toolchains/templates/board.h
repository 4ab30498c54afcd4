/* Printing that works alike under Linux and on an emulated microcontroller. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

#if __STDC_HOSTED__
#include <stdio.h>
static inline void board_print(const char *text) { fputs(text, stdout); }
#else
void board_print(const char *text);
#endif

static inline void board_print_number(int32_t number) {
    char text[12], *first = text + sizeof text;
    uint32_t rest = number < 0 ? 0u - (uint32_t)number : (uint32_t)number;
    *--first = '\0';
    do *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0) *--first = '-';
    board_print(first);
}

#endif
