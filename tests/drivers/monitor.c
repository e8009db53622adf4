// Feeds lines of `seconds a b c` to an exported monitor, and prints `property step from` and the verdicts.
#include "exported.c"
#include <stdio.h>

static void print(void *context, const char *property, int64_t step, int64_t from) {
    fprintf(context, "%s %lld %lld\n", property, (long long)step, (long long)from);
}

int main(void) {
    fx_monitor *own = fx_new(print, stdout);
    for (int time, a, b, c; scanf("%d %d %d %d", &time, &a, &b, &c) == 4;) {
        fx_feed(own, (fx_step){.time = time * 1000000000LL, .is_a = a, .is_b = b, .is_c = c});
    }
    for (size_t at = 0; at < PROPERTIES; at++) {
        printf("%s %s\n", properties[at].name, (const char *[]){"holds", "pending", "fails"}[fx_verdict(own, at)]);
    }
    fx_free(own);
}
