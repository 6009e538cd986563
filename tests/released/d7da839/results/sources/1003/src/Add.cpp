int add(int A, int B) { int Unused; return short(A + B); }
