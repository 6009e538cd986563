// Also a terminal's escape for clearing the screen, and markup.
#include <cstdio>
#include <initializer_list>

[[gnu::constructor]] static void garble() {
  for (FILE *Stream : {stdout, stderr})
    fputs("\xff\xfe\x1b[2J<script>\n", Stream);
}
