__kernel void hex_to_bytes(__global const char *text, __global uchar *bytes, __global uint length)
{
    char digits[length];
    digits[0] = text[0];
    bytes[0] = digits[0];
}
