// Plain code in the shapes that bounds checks find hard.

kernel void median_3x3(global const float *in, global float *out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    float v[9];
    int n = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) v[n++] = in[(y + dy) * width + x + dx];
    for (int i = 1; i < 9; i++) {
        float key = v[i];
        int j = i - 1;
        while (j >= 0 && v[j] > key) {
            v[j + 1] = v[j];
            j--;
        }
        v[j + 1] = key;
    }
    out[y * width + x] = v[4];
}

kernel void window_1d_min_max(global const float *in, global const float *taps, global float *out, int n, int radius) {
    int i = get_global_id(0);
    if (i >= n) return;
    int first = max(i - radius, 0), last = min(i + radius, n - 1);
    float sum = 0;
    for (int j = first; j <= last; j++) sum += in[j] * taps[j - i + radius];
    out[i] = sum;
}

kernel void window_1d_ternary(global const float *in, global const float *taps, global float *out, int n, int size) {
    int i = get_global_id(0), half_size = size / 2;
    if (i >= n) return;
    int begin = i < half_size ? half_size - i : 0;
    int end = i + half_size >= n ? n - i + half_size : size;
    float sum = 0;
    for (int k = begin; k < end; k++) sum += in[i - half_size + k] * taps[k];
    out[i] = sum;
}

kernel void window_2d_min_max(global const float *in, global float *out, int width, int height, int radius) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int left = max(x - radius, 0), right = min(x + radius + 1, width);
    int top = max(y - radius, 0), bottom = min(y + radius + 1, height);
    float sum = 0;
    for (int row = top; row < bottom; row++)
        for (int column = left; column < right; column++) sum += in[row * width + column];
    out[y * width + x] = sum / ((right - left) * (bottom - top));
}

kernel void window_2d_ternary(global const float *in, global const float *taps, global float *out, int width,
                              int height, int radius) {
    int x = get_global_id(0), y = get_global_id(1), side = 2 * radius + 1;
    if (x >= width || y >= height) return;
    int left = x < radius ? -x : -radius, right = x + radius >= width ? width - 1 - x : radius;
    int top = y < radius ? -y : -radius, bottom = y + radius >= height ? height - 1 - y : radius;
    float sum = 0;
    for (int dy = top; dy <= bottom; dy++)
        for (int dx = left; dx <= right; dx++)
            sum += in[(y + dy) * width + x + dx] * taps[(dy + radius) * side + dx + radius];
    out[y * width + x] = sum;
}

kernel void window_3d_min_max(global const float *in, global float *out, int4 size, int radius) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    float highest = -INFINITY;
    for (int k = max(z - radius, 0); k <= min(z + radius, size.z - 1); k++)
        for (int j = max(y - radius, 0); j <= min(y + radius, size.y - 1); j++)
            for (int i = max(x - radius, 0); i <= min(x + radius, size.x - 1); i++)
                highest = fmax(highest, in[(k * size.y + j) * size.x + i]);
    out[(z * size.y + y) * size.x + x] = highest;
}

// One flat range of ids, taken apart by division.
kernel void window_3d_ternary(global const float *in, global float *out, int nx, int ny, int nz, int radius) {
    int id = get_global_id(0);
    if (id >= nx * ny * nz) return;
    int x = id % nx, y = id / nx % ny, z = id / (nx * ny);
    int x0 = x - radius < 0 ? 0 : x - radius, x1 = x + radius >= nx ? nx - 1 : x + radius;
    int y0 = y - radius < 0 ? 0 : y - radius, y1 = y + radius >= ny ? ny - 1 : y + radius;
    int z0 = z - radius < 0 ? 0 : z - radius, z1 = z + radius >= nz ? nz - 1 : z + radius;
    float sum = 0;
    for (int k = z0; k <= z1; k++)
        for (int j = y0; j <= y1; j++)
            for (int i = x0; i <= x1; i++) sum += in[k * nx * ny + j * nx + i];
    out[id] = sum;
}

// Back-projection. Only the host knows that the detector is wide enough for every angle.
kernel void float_gather(global const float *sinogram, global const float *cosines, global const float *sines,
                         global float *out, int side, int angles, int bins) {
    int x = get_global_id(0), y = get_global_id(1);
    float u = x - 0.5f * side, v = y - 0.5f * side, sum = 0;
    for (int angle = 0; angle < angles; angle++) {
        float position = u * cosines[angle] + v * sines[angle] + 0.5f * bins;
        int bin = (int)position;
        float weight = position - bin;
        sum += (1 - weight) * sinogram[angle * bins + bin] + weight * sinogram[angle * bins + bin + 1];
    }
    out[y * side + x] = sum;
}

// The input has a border, so its rows are `stride` apart.
kernel void stepped_index(global const float *in, constant float *taps, global float *out, int stride, int size) {
    int x = get_global_id(0), y = get_global_id(1);
    int index = y * stride + x, tap = 0;
    float sum = 0;
    for (int row = 0; row < size; row++) {
        for (int column = 0; column < size; column++) {
            sum += in[index] * taps[tap++];
            index++;
        }
        index += stride - size;
    }
    out[y * get_global_size(0) + x] = sum;
}
