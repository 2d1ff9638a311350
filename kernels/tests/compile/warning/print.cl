__kernel void print(float value) { printf("%s\n", value); }
