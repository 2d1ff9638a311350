__kernel void saxpy(float a, __global const float *x, __global float *y)
{
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}

__kernel void HelloWorld(__global char *text) { *text = 'H'; }

__kernel void uses_assembly(__global int *out) { asm volatile(""); *out = 1; }
