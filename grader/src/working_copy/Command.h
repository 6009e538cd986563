// Replaced for each stub, and here so that Stub.cpp can be checked alone.
static const char *const Command[] = {"course", nullptr};
static const char *const Environment[] = {"NAME", "value", nullptr};
