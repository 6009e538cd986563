int twice(int) { return *(volatile int *)0; }
