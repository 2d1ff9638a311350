// Saved with a BOM, CRLF, Latin-1 (é) and no last newline.
__kernel void as_saved(__global int *out)
{
    *out = 8;
}