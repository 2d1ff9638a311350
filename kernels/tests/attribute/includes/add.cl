#define OP +
#define AS_INCLUDE
#include "common.cl"
#include "library.cl"
#include "template.cl"
