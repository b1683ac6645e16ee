deguv_library(media SOURCES generated.cc image.cc label.cc libav.cc shot.cc
  USES deguv_common Eigen3::Eigen ffmpeg)
set_source_files_properties(shot.cc PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
if(DEGUV_BUNDLE)
  deguv_import(png lodepng.h lodepng)
  target_sources(deguv_media PRIVATE png_only.cc)
  target_link_libraries(deguv_media PRIVATE png)
else()
  target_sources(deguv_media PRIVATE image_file.cc video_reader.cc video_writer.cc)
  add_library(deguv_png_only OBJECT EXCLUDE_FROM_ALL png_only.cc)  # For clang-tidy's sake.
endif()
