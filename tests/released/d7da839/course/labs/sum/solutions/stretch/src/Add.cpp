int add(int A, int B) { return long(A) + B > 2147483647 ? 2147483647 : A + B; }
