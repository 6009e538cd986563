int twice(int N) { return N < 0 ? -2 * N : 2 * N; }
