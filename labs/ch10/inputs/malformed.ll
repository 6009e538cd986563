; This does not parse.
define i64 @broken() {
  return 1
}
