%{
#include <stdio.h>
int yylex(void);
void yyerror(const char *message) { puts(message); }
%}
%token NUMBER
%%
sum: NUMBER '+' NUMBER { printf("%d\n", $1 + $3); };
