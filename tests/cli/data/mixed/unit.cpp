#include <gtest/gtest.h>

extern "C" {
int doubled(int), fresh(void);
void refuse(void), answer(FILE *);
}

TEST(CoreDeathTest, Refuses) { EXPECT_EXIT(refuse(), testing::KilledBySignal(SIGABRT), "no way"); }
TEST(Core, Doubles) { EXPECT_EQ(doubled(4), 8); }
TEST(Core, Starts) { EXPECT_EQ(fresh(), 0); }
TEST(Core, StartsAgain) { EXPECT_EQ(fresh(), 0); }
TEST(Core, Later) { GTEST_SKIP(); }

TEST(Core, Answers) {
  FILE *Input = tmpfile();
  fputs("7\n", Input);
  rewind(Input);
  testing::internal::CaptureStdout();
  answer(Input);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "result 14\n");
}

struct Row {
  const char *Text;
  long Twice;
};
struct Table : testing::TestWithParam<Row> {};
TEST_P(Table, Doubles) { EXPECT_EQ(doubled(atoi(GetParam().Text)), GetParam().Twice); }
INSTANTIATE_TEST_SUITE_P(Rows, Table, testing::Values(Row{"2", 4}, Row{"3", 6}));
