/* Each body's acceleration. A body is its position, with its mass in `w`. */
__kernel void nbody(__global const float4 *bodies, __global float4 *accelerations, __local float4 *tile,
                    int n, float softening) {
    int gid = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);
    float4 self = gid < n ? bodies[gid] : (float4)(0.0f);
    float3 sum = (float3)(0.0f);

    for (int start = 0; start < n; start += size) {
        tile[lid] = start + lid < n ? bodies[start + lid] : (float4)(0.0f);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float4 other = tile[j];
            float3 d = other.xyz - self.xyz;
            float inverse = rsqrt(dot(d, d) + softening);
            sum += d * (other.w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (gid < n)
        accelerations[gid] = (float4)(sum, 0.0f);
}
