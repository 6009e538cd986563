extern "C" int course_lab_main(int, char **) {
  int *Block = new int(0), *Alias = Block;
  delete Block;
  return *Alias;
}
