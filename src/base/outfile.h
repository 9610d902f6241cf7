/* TRANSITION: use base/io/outfile.h */
#include "base/io/outfile.h"
