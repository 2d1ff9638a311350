// PyOpenCL's files have no kernels, so this one calls its generator as its host would.
#include "pyopencl-ranluxcl.cl"

kernel void ranlux_fill(global ranluxcl_state_t *states, global float4 *out, uint count, uint seed) {
    ranluxcl_initialization(seed, states);
    ranluxcl_state_t state;
    ranluxcl_download_seed(&state, states);
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) out[i] = ranluxcl32(&state);
    ranluxcl_upload_seed(&state, states);
}
