deguv_library(media SOURCES generated.cc image.cc label.cc libav.cc shot.cc
  USES deguv_common Eigen3::Eigen ffmpeg)
set_source_files_properties(shot.cc PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
if(DEGUV_BUNDLE)
  target_sources(deguv_media PRIVATE no_codecs.cc)
else()
  target_sources(deguv_media PRIVATE image_file.cc video_reader.cc video_writer.cc)
  add_library(deguv_no_codecs OBJECT EXCLUDE_FROM_ALL no_codecs.cc)  # For clang-tidy's sake.
endif()
