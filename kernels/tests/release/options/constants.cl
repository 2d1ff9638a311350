kernel void integers(global long *sum) { *sum = (long)A + B + C + D + E + F + G + H; }
kernel void scale(float gain, global float *out) { *out = gain * GAIN; }
