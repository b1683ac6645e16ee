#include "media/generated.h"
#include "media/image_file.h"
#include "tests/helpers.h"

namespace deguv {
namespace {

TEST(ImageFileTest, PngRoundTripsWhateverItsNameAndSize) {
  const ScratchFolder folder;
  for (const int size : {1, 7, 33}) {
    const Image image = GenerateOverlay(size, size);
    ASSERT_OK(WritePng(folder / "a:100%d.jpg", image));
    EXPECT_EQ(ReadImage(folder / "a:100%d.jpg").value().rgb, image.rgb);
  }
}

TEST(ImageFileTest, FindsImagesAmongStrayFiles) {
  const ScratchFolder folder;
  EXPECT_THAT(FindImages(folder.path()), FailsSaying("no images"));
  EXPECT_THAT(FindImages(folder / "absent"), FailsSaying("cannot read the folder"));
  ASSERT_OK(MakeFolder(folder / "sub"));
  for (const char* name : {"b.JPG", "sub/a.png", "notes.txt", "._b.JPG"})
    std::ofstream(folder / name) << "x";
  EXPECT_THAT(FindImages(folder.path()).value(),
              testing::ElementsAre(folder / "b.JPG", folder / "sub/a.png"));
  EXPECT_THAT(ReadImage(folder / "b.JPG"), FailsSaying("b.JPG is not a readable image"));
}

TEST(ImageTest, ShrinkingAveragesTheRegion) {
  Image stripes(64, 64);
  for (int y = 0; y < 32; y += 2) std::fill_n(stripes.At(0, y), 3 * 64, 200);
  EXPECT_NEAR(*Resize(stripes, {0, 0, 64, 32}, 4, 4).At(1, 1), 100, 2);
  EXPECT_THAT(Resize(stripes, {5, 32, 20, 32}, 2, 2).rgb, testing::Each(0));
}

TEST(GeneratedTest, PicturesDependOnTheirSeedAndBackgroundsMove) {
  EXPECT_EQ(GenerateOverlay(1, 16).rgb, GenerateOverlay(1, 16).rgb);
  EXPECT_NE(GenerateOverlay(1, 16).rgb, GenerateOverlay(2, 16).rgb);
  EXPECT_EQ(GenerateBackground(1, 5, 16).rgb, GenerateBackground(1, 5, 16).rgb);
  EXPECT_NE(GenerateBackground(1, 5, 16).rgb, GenerateBackground(1, 6, 16).rgb);
  EXPECT_NE(GenerateBackground(1, 5, 16).rgb, GenerateBackground(2, 5, 16).rgb);
}

}  // namespace
}  // namespace deguv
