__kernel void window_sum(__global const float *values, __global float *sum)
{
    float window[2 * RADIUS + 1];
    for (int i = -RADIUS; i <= RADIUS; i++)
        window[RADIUS + i] = values[4 + i];
    *sum = 0.0f;
    for (int i = 0; i < 2 * RADIUS + 1; i++)
        *sum += GAIN * window[i];
}
