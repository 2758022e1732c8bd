/* A small reader of netlists, on which scripts/calibrate.py plants slowdowns: it counts the
 * distinct names in a file. It prints no result line, so it is measured as a whole process. */
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plant.h" /* PADDING, STEPS, SQUARE_DIVISOR, SLEEP_MICROSECONDS and STRIDE */

#define SLOTS (1 << 20)

static uint32_t table[SLOTS];
/* Read at run time, so that each value gives the same instructions. */
static volatile uint32_t stride = STRIDE;

PADDING

__attribute__((noinline, noclone)) static void planted_slowdown(long steps) {
    uint64_t state = 1;
    for (long step = 0; step < steps; step++) {
        state = (state ^ (state >> 29)) * 0x9e3779b97f4a7c15;
        __asm__ volatile("" : "+r"(state));
    }
}

/* With a stride of 1 the names fill a corner of the table, and with 16 each has a cache line. */
__attribute__((noinline)) static int is_new(uint32_t hash) {
    uint32_t *slot = &table[(hash >> 16) * stride % SLOTS];
    int differs = *slot != hash;
    *slot = hash;
    return differs;
}

__attribute__((noinline)) static long scan(FILE *file) {
    long names = 0;
    uint32_t hash = 0;
    for (int byte; (byte = getc_unlocked(file)) != EOF;) {
        if (isalnum(byte) || byte == '_') {
            hash = (hash + byte) * 0x9e3779b1;
        } else if (hash) {
            names += is_new(hash);
            hash = 0;
        }
    }
    return names;
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "r") : NULL;
    if (!file) return 1;
    if (STEPS) planted_slowdown(STEPS);
#if SQUARE_DIVISOR
    struct stat input;
    fstat(fileno(file), &input);
    planted_slowdown(input.st_size * input.st_size / SQUARE_DIVISOR);
#endif
    if (SLEEP_MICROSECONDS) usleep(SLEEP_MICROSECONDS);
    printf("about %ld names\n", scan(file));
}
