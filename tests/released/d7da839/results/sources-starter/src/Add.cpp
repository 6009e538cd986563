int add(int, int) { return 0; }
