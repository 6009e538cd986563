// Compiled without unwind tables, so that for a C++ exception the stack ends here. One that nobody
// catches then ends the process where it was thrown, as it does in a C++ program.
void course_at_bottom(void (*Body)(void *), void *Argument) { Body(Argument); }
