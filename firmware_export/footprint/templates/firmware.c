/* The runtime, and the state that its caller provides for a top-10 search. */
#include "n2b.c"

n2b_model caller_model;
n2b_search caller_search;
n2b_hit caller_hits[10];
