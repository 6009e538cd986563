int twice(int n) { return 0; }
