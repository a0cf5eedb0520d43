// An answer to the next rung answers this one too.
#include "swizzle.cu"
