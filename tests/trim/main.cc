// Prints what each op of the arguments gives, or that there is none.
#include <stdio.h>

extern "C" int toy_run(const char *op, int x);

int main(int count, char **words) {
    for (int i = 1; i < count; i++)
        try {
            printf("%s: %d\n", words[i], toy_run(words[i], count));
        } catch (const char *op) {
            printf("no kernel for %s\n", op);
        }
}
