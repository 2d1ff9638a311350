__kernel void choose(__global int *out, int shift)
{
#if SHIFT < 0
    *out = shift >> -SHIFT;
#else
    *out = shift << SHIFT;
#endif
}
