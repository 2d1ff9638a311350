#define MAX_STEPS 600

// The part of the complex plane that the picture shows.
typedef struct {
    float2 centre;
    float pixel_size;
} View;

// How many steps the point takes to escape, as a smooth number, or -1 if it never does.
float escape_time(float2 c)
{
    float2 z = c;
    for (int step = 0; step < MAX_STEPS; step++) {
        float squared = dot(z, z);
        if (squared > 256.0f)
            return step + 4.0f - log2(log2(squared));
        z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    }
    return -1.0f;
}

// Colours one RGBA pixel for each work-item.
__kernel void mandelbrot(__global uchar4 *pixels, uint width, uint height, View view)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    float2 from_centre = (float2)(x - 0.5f * width, y - 0.5f * height);
    float time = escape_time(view.centre + from_centre * view.pixel_size);

    float3 colour = 0.5f + 0.5f * cos(0.9f * sqrt(fmax(time, 0.0f)) + (float3)(1.9f, 2.5f, 3.0f));
    if (time < 0.0f)
        colour = 0.0f;
    pixels[y * width + x] = (uchar4)(convert_uchar3_sat(255.0f * colour), 255);
}
