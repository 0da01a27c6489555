sizeprof_layer(sp_reports)
target_link_libraries(sp_reports PUBLIC sp_analyzer)
sizeprof_embed(sp_reports sp_page_files page/*.html page/*.css page/*.js)
