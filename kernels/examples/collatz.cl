// Replaces each number with the count of Collatz steps that take it to 1.
__kernel void collatz(__global uint *numbers)
{
    uint steps = 0;
    for (ulong n = numbers[get_global_id(0)]; n > 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    numbers[get_global_id(0)] = steps;
}
