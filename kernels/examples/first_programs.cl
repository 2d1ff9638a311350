__constant char greeting[] = "Hello, World!";

// Writes a greeting with a single work-item.
__kernel void hello_world(__global char *text)
{
    for (size_t i = 0; i < sizeof greeting - 1; i++)
        text[i] = greeting[i];
}

__kernel void square(__global const float *input, __global float *output)
{
    size_t i = get_global_id(0);
    output[i] = input[i] * input[i];
}

__kernel void write_ids(__global uint *ids)
{
    ids[get_global_id(0) - get_global_offset(0)] = get_global_id(0);
}

uchar nibble(char digit)
{
    return digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10;
}

// Turns each pair of hexadecimal digits into a byte.
__kernel void hex_to_bytes(__global const char *text, __global uchar *bytes)
{
    size_t i = get_global_id(0);
    bytes[i] = nibble(text[2 * i]) << 4 | nibble(text[2 * i + 1]);
}

__kernel void copy_text(__global const char *from, __global char *to)
{
    to[get_global_id(0)] = from[get_global_id(0)];
}
