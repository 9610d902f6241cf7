/* TRANSITION: use base/io/files.h */
#include "base/buffer.h"
#include "base/io/files.h"
