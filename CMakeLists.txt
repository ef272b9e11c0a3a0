cmake_minimum_required(VERSION 3.21)
project(gpuaas VERSION 0.1.0 LANGUAGES C)

option(GPUAAS_STRICT "Warnings are errors; AddressSanitizer and UBSan are on" OFF)
option(GPUAAS_TESTS "Build the tests" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Not Release, which defines NDEBUG: assertions stay on.
add_compile_options(-g -fstack-protector-strong -Wall -Wextra -Wshadow -Wformat=2 -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers)
add_compile_definitions(_GNU_SOURCE)
if(GPUAAS_STRICT)
  add_compile_options(-O1 -Werror -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
else()
  add_compile_options(-O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0>=2.70)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(event REQUIRED IMPORTED_TARGET libevent)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(smartcols REQUIRED IMPORTED_TARGET smartcols)
find_library(csv_library csv REQUIRED)

# One library per folder of src/, followed by what it may use.
function(gpuaas_library folder)
  file(GLOB sources CONFIGURE_DEPENDS src/${folder}/*.c)
  add_library(${folder} STATIC ${sources})
  target_include_directories(${folder} PUBLIC src)
  target_link_libraries(${folder} PUBLIC ${ARGN})
endfunction()

gpuaas_library(engine PkgConfig::glib m)
gpuaas_library(base PkgConfig::glib PkgConfig::jansson)
gpuaas_library(input base PkgConfig::yaml ${csv_library})
gpuaas_library(policy engine input)
gpuaas_library(sim policy)
gpuaas_library(ledger policy PkgConfig::sqlite)
gpuaas_library(service ledger PkgConfig::event)
gpuaas_library(local service ${CMAKE_DL_LIBS})
gpuaas_library(kubeapi service PkgConfig::curl)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(gpuaas ${cli_sources})
target_link_libraries(gpuaas PRIVATE sim local PkgConfig::curl PkgConfig::smartcols)
target_compile_definitions(gpuaas PRIVATE GPUAAS_VERSION="${PROJECT_VERSION}")

if(GPUAAS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
