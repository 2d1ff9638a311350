// One step of heat flow along a rod of NX cells, with no flow through its ends unless COLD_ENDS is defined.
kernel void diffuse(global const REAL *before, global REAL *after, REAL rate)
{
    int i = get_global_id(0);
#ifdef COLD_ENDS
    REAL outside = 0;
#else
    REAL outside = before[i];
#endif
    REAL left = i > 0 ? before[i - 1] : outside;
    REAL right = i < NX - 1 ? before[i + 1] : outside;
    after[i] = before[i] + rate * (left - 2 * before[i] + right);
}
