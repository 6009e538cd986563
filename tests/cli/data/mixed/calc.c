#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int yyparse(void), doubled(int), can_fold(void);
void refuse(void), answer(FILE *);

int main(int argc, char **argv) {
  if (argc == 1)
    return yyparse();
  if (!strcmp(argv[1], "fold"))
    return can_fold() ? 0 : 77;
  if (!strcmp(argv[1], "twice"))
    printf("%d\n", doubled(atoi(argv[2])));
  if (!strcmp(argv[1], "read"))
    answer(fopen(argv[2], "r"));
  if (!strcmp(argv[1], "refuse"))
    refuse();
  if (!strcmp(argv[1], "wait"))
    sleep(50);
}
