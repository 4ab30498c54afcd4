/* An export's self-test as a program for any core. The build names the export's header and function. */
#include "board.h"

#include GOLDEN_HEADER

int main(void) { return SELFTEST(board_print) ? 0 : 1; }
