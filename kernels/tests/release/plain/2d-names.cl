kernel void RGBToGray(int srcStep, int in, int self, int new, int launch, int N, int n, global int *out) {
    *out = (((((srcStep * 10 + in) * 10 + self) * 10 + new) * 10 + launch) * 10 + N) * 10 + n;
}
