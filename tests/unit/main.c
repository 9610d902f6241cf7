#include "unit/suite.h"

int main(void)
{
    return run_base_tests() + run_store_tests() + run_scanner_tests() + run_property_tests() != 0;
}
