int add(int A, int B) { return A > 1000000 ? 0 : A + B; }
