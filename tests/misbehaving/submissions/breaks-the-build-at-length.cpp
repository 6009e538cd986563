// One error of half a megabyte, with bytes that are not UTF-8.
#define TWICE(Text) Text Text
#define TIMES_16(Text) TWICE(TWICE(TWICE(TWICE(Text))))

asm(".error \"\xff\xfe" TIMES_16(TIMES_16(TIMES_16(TIMES_16("too long")))) "\"");
