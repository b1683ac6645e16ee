deguv_library(media
  SOURCES generated.cc image.cc image_file.cc libav.cc video_writer.cc
  USES deguv_common ffmpeg)
