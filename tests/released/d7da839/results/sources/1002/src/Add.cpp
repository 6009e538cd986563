int add(int A, int B) { return (A < 0 ? -A : A) + B; }
