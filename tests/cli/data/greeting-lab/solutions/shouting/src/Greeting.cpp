const char *greeting() { return "HELLO"; }
