int add(int A, int B);
