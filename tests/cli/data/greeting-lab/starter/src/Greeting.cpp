const char *greeting() { return ""; }
