// Valid C that no driver can finish building.
float defined_nowhere(float value);

__kernel void unlinked(__global float *values)
{
    values[0] = defined_nowhere(values[0]);
}
