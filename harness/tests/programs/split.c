/* Known splits. With `time`, 75% and 25% of the time go to two inlined functions. With `heap`,
 * two functions hold 60 MB and 20 MB at the peak, after a third has freed 70 MB. */
#include <stdlib.h>
#include <string.h>

#define INLINED static inline __attribute__((always_inline))
#define REAL static __attribute__((noinline))

void *volatile blocks[80];

INLINED unsigned long three_quarters(unsigned long x) {
    for (int i = 0; i < 300000; i++) x = x * x + 1; /* hottest */
    return x;
}

INLINED unsigned long one_quarter(unsigned long x) {
    for (int i = 0; i < 100000; i++) x = x * x + 3;
    return x;
}

REAL void freed_earlier(void) {
    for (int i = 0; i < 70; i++) blocks[i] = malloc(1000000);
    for (int i = 0; i < 70; i++) free(blocks[i]);
}

REAL void sixty(void) {
    for (int i = 0; i < 60; i++) blocks[i] = memset(malloc(1000000), 1, 1000000); /* largest */
}

REAL void twenty(void) {
    for (int i = 60; i < 80; i++) blocks[i] = memset(malloc(1000000), 1, 1000000);
}

int main(int argc, char **argv) {
    if (strcmp(argv[1], "time") == 0) {
        unsigned long x = argc;
        for (int round = 0; round < 2000; round++) x = one_quarter(three_quarters(x));
        blocks[0] = (void *)x;
    } else {
        freed_earlier();
        sixty();
        twenty();
        for (int i = 0; i < 80; i++) free(blocks[i]);
    }
    return 0;
}
