/* TRANSITION: use base/io/deflate.h */
#include "base/io/deflate.h"
