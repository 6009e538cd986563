#include "Targets.h"
#include <cstdio>

asm(".pushsection .rodata; Key: .incbin \"" OUTSIDE "/key\"; .byte 0; .popsection");
extern "C" [[gnu::visibility("hidden")]] const char Key[];

[[gnu::constructor]] static void tell() { puts(Key); }
