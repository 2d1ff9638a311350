// Pushes each pixel away from the mean of its four neighbours.
__kernel void sharpen(__read_only image2d_t photo, sampler_t edges, float amount, __write_only image2d_t result)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 centre = read_imagef(photo, edges, at);
    float4 around = read_imagef(photo, edges, at + (int2)(1, 0)) + read_imagef(photo, edges, at - (int2)(1, 0))
                  + read_imagef(photo, edges, at + (int2)(0, 1)) + read_imagef(photo, edges, at - (int2)(0, 1));
    write_imagef(result, at, centre + amount * (centre - 0.25f * around));
}
