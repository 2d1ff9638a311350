// The lines above the include move the header's lines in the embedded source.

#include "refused.h"

kernel void use_row(global int *output) {
    output[0] = first(5);
}
