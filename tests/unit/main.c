/* Runs the suites that are named on the command line, or all of them. */
#include "unit/suite.h"

#include <stdio.h>

struct suite {
    const char *name;
    int (*run)(void);
};

static ARRAY(struct suite) suites;

void suite_register(const char *name, int (*run)(void))
{
    *ARRAY_PUSH(suites) = (struct suite){.name = name, .run = run};
}

static int run_named(const char *name)
{
    ARRAY_EACH (suite, suites)
        if (strcmp(suite->name, name) == 0)
            return suite->run();
    fprintf(stderr, "there is no suite '%s'; give one of:", name);
    ARRAY_EACH (suite, suites)
        fprintf(stderr, " %s", suite->name);
    fprintf(stderr, "\n");
    return 1;
}

int main(int argc, char **argv)
{
    int failures = 0;
    for (int i = 1; i < argc; i++)
        failures += run_named(argv[i]);
    if (argc == 1)
        ARRAY_EACH (suite, suites)
            failures += suite->run();
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
