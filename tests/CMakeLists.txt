pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

function(gpuaas_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE sim local kubeapi kubemodel PkgConfig::cmocka)
  add_test(NAME ${name} COMMAND ${name})
  # GLib's slice allocator would hide leaks from the sanitizer.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT G_SLICE=always-malloc)
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  gpuaas_test(${name} ${source})
endforeach()

file(GLOB property_sources CONFIGURE_DEPENDS property/*.c)
gpuaas_test(test_property ${property_sources})
gpuaas_test(test_latest latest/run.c property/generate.c)

# Stand-ins for hardware, each a shared library: standins/NAME.c becomes libNAME.so.1.
file(GLOB standins CONFIGURE_DEPENDS standins/*.c)
foreach(source ${standins})
  get_filename_component(name ${source} NAME_WE)
  add_library(${name} SHARED ${source})
  target_include_directories(${name} PRIVATE ../src)
  set_target_properties(${name} PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY standins)
endforeach()

add_executable(kube_driver kube_driver.c)
target_link_libraries(kube_driver PRIVATE kubeapi)

add_subdirectory(fuzz)
