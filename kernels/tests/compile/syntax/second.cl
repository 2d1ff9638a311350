__kernel void second(__global int *out, int value)
{
    *out = valeu;
}
