#include "sim/effects/playlist.h"

#include <algorithm>
#include <climits>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/cache.h"
#include "common/random.h"
#include "media/generated.h"
#include "media/image_file.h"
#include "media/video_reader.h"

namespace deguv {
namespace {

using Frames = std::shared_ptr<const std::vector<Image>>;

constexpr int64_t kMostKeptBytes = int64_t{256} << 20;
constexpr size_t kMostOwnVideos = 1000;
constexpr std::string_view kDavisTrainingClips =
    "bear bmx-bumps boat boxing-fisheye breakdance-flare bus car-turn cat-girl classic-car "
    "color-run crossing dance-jump dancing disc-jockey dog-agility dog-gooses dogs-scale "
    "drift-turn drone elephant flamingo hike hockey horsejump-low kid-football kite-walk koala "
    "lady-running lindy-hop longboard lucia mallard-fly mallard-water miami-surf motocross-bumps "
    "motorbike night-race paragliding planes-water rallye rhino rollerblade schoolgirls "
    "scooter-board scooter-gray sheep skate-park snowboard soccerball stroller stunt surf swing "
    "tennis tractor-sand train tuk-tuk upside-down varanus-cage walking";

// Keeps what it has decoded, and starts afresh when that is too much.
absl::StatusOr<Frames> Decoded(const Path& file, int side, int frames) {
  static std::mutex mutex;
  static std::map<std::string, Frames> kept;
  static int64_t kept_bytes = 0;
  const int64_t frame_bytes = int64_t{3} * side * side;
  frames = std::min<int64_t>(frames, kMostKeptBytes / frame_bytes);
  const std::string key = absl::StrCat(side, " ", frames, " ", file.string());
  if (const std::scoped_lock lock(mutex); kept.contains(key)) return kept[key];
  ASSIGN_OR_RETURN(std::vector<Image> images, ReadVideo(file, side, frames));
  const std::scoped_lock lock(mutex);
  const int64_t bytes = frame_bytes * std::ssize(images);
  kept_bytes += bytes;
  if (kept_bytes > kMostKeptBytes) {
    kept.clear();
    kept_bytes = bytes;
  }
  return kept[key] = std::make_shared<const std::vector<Image>>(std::move(images));
}

// The files video0, video1 and so on, in a folder of that name somewhere below the root.
absl::StatusOr<std::vector<Path>> Numbered(const Path& root, std::string_view folder, int count) {
  ASSIGN_OR_RETURN(const std::vector<Path> all, FindVideos(root));
  std::vector<Path> files;
  for (int i = 0; i < count; ++i) {
    const std::string stem = absl::StrCat("video", i);
    const auto found = std::ranges::find_if(all, [&](const Path& path) {
      return absl::EqualsIgnoreCase(path.stem().string(), stem) &&
             absl::EqualsIgnoreCase(path.parent_path().filename().string(), folder);
    });
    if (found == all.end()) return Invalid(root.string(), " has no ", folder, "/", stem, ".mp4");
    files.push_back(*found);
  }
  return files;
}

absl::StatusOr<std::vector<Path>> DavisClips(const Path& root, int count) {
  ASSIGN_OR_RETURN(const std::vector<Path> all, FindImages(root));
  std::vector<Path> folders;
  for (const std::string_view clip : absl::StrSplit(kDavisTrainingClips, ' ')) {
    if (std::ssize(folders) == count) break;
    // Its annotations, in folders of the same names, are PNG.
    const auto found = std::ranges::find_if(all, [&](const Path& path) {
      return absl::EndsWithIgnoreCase(path.native(), ".jpg") &&
             path.parent_path().filename() == clip;
    });
    if (found == all.end()) return Invalid(root.string(), " has no JPEG images of the clip ", clip);
    folders.push_back(found->parent_path());
  }
  return folders;
}

// `key` is the configuration's, for errors.
absl::StatusOr<Playlist> OfFiles(const std::string& key, const std::string& folder,
                                 const std::string& source, const std::string& variant,
                                 const std::function<absl::StatusOr<std::vector<Path>>()>& find) {
  static Cache<std::vector<Path>> checked;
  const auto check = [&]() -> absl::StatusOr<std::vector<Path>> {
    ASSIGN_OR_RETURN(std::vector<Path> files, find());
    files.resize(std::min(files.size(), kMostOwnVideos));
    for (const Path& file : files) RETURN_IF_ERROR(ReadVideo(file, 8, 1).status());
    return files;
  };
  ASSIGN_OR_RETURN(const auto* files,
                   Within(key, checked.Get(absl::StrCat(key, variant, " ", folder), check)));
  return Playlist{.source = source, .count = static_cast<int>(files->size()), .files = *files};
}

}  // namespace

absl::StatusOr<Clip> Playlist::Open(int index, int side, int frames) const {
  index %= count;
  if (files.empty()) {
    const uint64_t clip = DeriveSeed(seed, Stream::kBackground, index);
    return Clip{INT_MAX, [=](int frame) { return GenerateBackground(clip, frame, side); }};
  }
  ASSIGN_OR_RETURN(const Frames images, Decoded(files[index], side, frames));
  return Clip{static_cast<int>(images->size()), [images, swaps = swaps_red_and_blue](int frame) {
                Image image = (*images)[frame];
                for (size_t i = 0; swaps && i < image.rgb.size(); i += 3)
                  std::swap(image.rgb[i], image.rgb[i + 2]);
                return image;
              }};
}

absl::StatusOr<Playlist> ChoosePlaylist(const Config& config, Appearances appearances,
                                        Published published, int count) {
  Playlist generated{.count = count,
                     .seed = DeriveSeed(static_cast<uint64_t>(appearances), Stream::kBackground,
                                        static_cast<uint64_t>(published))};
  if (appearances == Appearances::kValidation) return generated;
  if (const std::string& own = config.video_folder; !own.empty())
    return OfFiles("video_folder", own, "videos in " + own, "", [&] { return FindVideos(own); });
  const std::string variant = absl::StrCat(static_cast<int>(published), " ", count);
  if (published == Published::kDavis) {
    if (config.davis.empty()) return generated;
    return OfFiles("davis", config.davis, "DAVIS 2017", variant,
                   [&] { return DavisClips(config.davis, count); });
  }
  if (published == Published::kRlViGen) {
    if (config.rl_vigen.empty()) return generated;
    ASSIGN_OR_RETURN(Playlist playlist,
                     OfFiles("rl_vigen", config.rl_vigen, "RL-ViGen", variant,
                             [&] { return Numbered(config.rl_vigen, "eval-hard", count); }));
    playlist.swaps_red_and_blue = true;  // As its own code shows them.
    return playlist;
  }
  if (config.dmc_gb.empty()) return generated;
  return OfFiles("dmc_gb", config.dmc_gb, "DMC-GB", variant, [&] {
    return Numbered(config.dmc_gb, published == Published::kDmcEasy ? "video_easy" : "video_hard",
                    count);
  });
}

}  // namespace deguv
