__constant char greeting[] = "Hello, World!";

// Writes a greeting with a single work-item.
__kernel void HelloWorld(__global char *text)
{
    for (size_t i = 0; i < sizeof greeting - 1; i++)
        text[i] = greeting[i];
}

__kernel void square(__global const float *input, __global float *output, uint count)
{
    size_t i = get_global_id(0);
    if (i < count)
        output[i] = input[i] * input[i];
}

__kernel void write_ids(__global uint *ids)
{
    ids[get_global_id(0) - get_global_offset(0)] = get_global_id(0);
}

#define DIGITS_IN_A_BYTE 2
enum { NIBBLE_BITS = 4 };

uchar digit_value(char digit)
{
    return digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10;
}

// The arrays' lengths come from a macro, an enum and sizeof, all of which are constant.
__kernel void hex_to_bytes(__global const char *text, __global uchar *bytes, uint length)
{
    size_t i = get_global_id(0);
    char digits[DIGITS_IN_A_BYTE];
    uchar values[NIBBLE_BITS / 2];
    uchar byte[sizeof(uchar)];
    if (DIGITS_IN_A_BYTE * i + 1 >= length)
        return;
    for (int d = 0; d < DIGITS_IN_A_BYTE; d++) {
        digits[d] = text[DIGITS_IN_A_BYTE * i + d];
        values[d] = digit_value(digits[d]);
    }
    byte[0] = values[0] << NIBBLE_BITS | values[1];
    bytes[i] = byte[0];
}

__kernel void copy_text(__global char *from, __global char *to)
{
    to[get_global_id(0)] = from[get_global_id(0)];
}
