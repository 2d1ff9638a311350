// The bindings assume every Khronos extension. The drivers that the tests run on lack this one.
#ifdef cl_khr_mipmap_image_writes
typedef long wide;
#define ROUNDING 1
#else
typedef int wide;
#define ROUNDING 2
#endif

__kernel void same_signature(__global int *out) { *out = ROUNDING; }
__kernel void other_signature(__global wide *out) { *out = ROUNDING; }
