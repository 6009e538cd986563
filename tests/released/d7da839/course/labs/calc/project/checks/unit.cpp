#include <gtest/gtest.h>

extern "C" int twice(int);

TEST(Twice, Five) { EXPECT_EQ(twice(5), 10); }
TEST(Twice, Later) { GTEST_SKIP(); }
