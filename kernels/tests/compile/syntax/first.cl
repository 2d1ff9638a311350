__kernel void first(__global int *out)
{
    *out = 1
}
