#include <expected>

std::expected<int, char> answer() { return 42; }
