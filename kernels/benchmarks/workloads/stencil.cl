/* One step of heat diffusion. The border keeps its temperature. */
__kernel void stencil(__global const float *before, __global float *after, int width, int height, float rate) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int i = y * width + x;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
        after[i] = before[i];
        return;
    }
    float around = before[i - 1] + before[i + 1] + before[i - width] + before[i + width];
    after[i] = before[i] + rate * (around - 4.0f * before[i]);
}
