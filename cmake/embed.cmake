# gpuaas_embed(TARGET SYMBOL FOLDER [NAME...]) compiles the files under FOLDER into TARGET, as the
# array `const EmbeddedFile SYMBOL[]` of src/base/embedded.h. Changing one recompiles only that array.
# Files that the build itself makes have to be named.
function(gpuaas_embed target symbol folder)
  get_filename_component(folder ${folder} ABSOLUTE)
  set(names ${ARGN})
  if(NOT names)
    file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
    list(FILTER names EXCLUDE REGEX "(^|/)[.#]|~$") # what editors leave
  endif()
  list(TRANSFORM names PREPEND ${folder}/ OUTPUT_VARIABLE paths)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -Dsymbol=${symbol} -Dfolder=${folder} "-Dnames=${names}"
            -Dsource=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()

# The build runs this same file as a script, to write the array.
if(CMAKE_SCRIPT_MODE_FILE)
  set(text "#include \"base/embedded.h\"\n\nconst EmbeddedFile ${symbol}[] = {\n")
  foreach(name IN LISTS names)
    file(SIZE ${folder}/${name} size)
    file(READ ${folder}/${name} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
    string(APPEND text "    {\"${name}\", \"${bytes}\", ${size}},\n")
  endforeach()
  file(WRITE ${source} "${text}    {0},\n};\n")
endif()
