// Feeds each line of events to an exported flow, and prints how it ends.
#include "exported.c"
#include <stdio.h>

int main(void) {
    for (char line[1000]; fgets(line, sizeof line, stdin);) {
        uint32_t state = 0;
        for (char *name = strtok(line, " \n"); name; name = strtok(NULL, " \n")) {
            state = fx_main_step(state, fx_main_event(name), 0);
        }
        puts((const char *[]){"accepted", "incomplete", "rejected"}[fx_main_standing(state)]);
    }
}
