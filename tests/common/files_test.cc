#include "tests/helpers.h"

namespace deguv {
namespace {

TEST(FilesTest, AtomicWritesReplaceTheFileAndLeaveNoDraft) {
  const ScratchFolder folder;
  ASSERT_OK(WriteFileAtomically(folder / "a", "first, and longer"));
  ASSERT_OK(WriteFileAtomically(folder / "a", "second"));
  EXPECT_EQ(ReadFile(folder / "a", 100).value(), "second");
  ASSERT_OK(MakeFolder(folder / "b"));
  EXPECT_THAT(WriteFileAtomically(folder / "b", "x"), FailsSaying("cannot replace"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
}

TEST(FilesTest, ReadingRefusesWhatIsTooLargeOrNoFile) {
  const ScratchFolder folder;
  ASSERT_OK(WriteFileAtomically(folder / "a", "12345"));
  EXPECT_THAT(ReadFile(folder / "a", 4), FailsSaying("larger than the limit"));
  EXPECT_THAT(ReadFile(folder.path(), 4), FailsSaying("not a plain file"));
  EXPECT_TRUE(absl::IsNotFound(ReadFile(folder / "b", 4).status()));
}

TEST(FilesTest, AFolderHasOneOwnerAtATime) {
  const ScratchFolder folder;
  {
    const auto first = ClaimFolder(folder / "run");
    ASSERT_OK(first.status());
    EXPECT_THAT(ClaimFolder(folder / "run"), FailsSaying("in use"));
  }
  ASSERT_OK(ClaimFolder(folder / "run").status());
}

}  // namespace
}  // namespace deguv
