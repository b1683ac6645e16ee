deguv_library(report
  SOURCES chart.cc figures.cc formats.cc page.cc published.cc runs.cc statistics.cc tables.cc
  USES deguv_sim nlohmann_json::nlohmann_json)
target_precompile_headers(deguv_report REUSE_FROM deguv_sim)

# Each becomes a string literal that a source includes.
foreach(file page.css published.csv)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/report/${file}.inc
       CONTENT "R\"text(@text@)text\"\n" @ONLY)
endforeach()
