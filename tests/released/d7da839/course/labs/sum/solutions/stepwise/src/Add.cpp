int add(int A, int B) {
  int Unread = 0;
  Unread++;
  return A + B;
}
