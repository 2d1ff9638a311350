/* Convolves an RGBA image with a square of weights, repeating the pixels at its edges. */
__kernel void blur(__global const uchar4 *input, __global uchar4 *output, __constant float *weights,
                   int width, int height, int radius) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int side = 2 * radius + 1;
    float4 sum = (float4)(0.0f);
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int sx = clamp(x + dx, 0, width - 1);
            int sy = clamp(y + dy, 0, height - 1);
            sum += weights[(dy + radius) * side + dx + radius] * convert_float4(input[sy * width + sx]);
        }
    }
    output[y * width + x] = convert_uchar4_sat_rte(sum);
}
