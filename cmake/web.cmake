# gpuaas_embed_dashboard(TARGET SYMBOL) bundles web/ and embeds the result, as gpuaas_embed does.
# Only the packages that bundling needs are installed, and in the build folder.
function(gpuaas_embed_dashboard target symbol)
  find_program(node_program node REQUIRED)
  find_program(npm_program npm REQUIRED)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(work ${CMAKE_CURRENT_BINARY_DIR}/web)
  file(MAKE_DIRECTORY ${work})

  set(manifests ${web}/package.json ${web}/package-lock.json ${web}/.npmrc)
  add_custom_command(
    OUTPUT ${work}/installed
    COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
    COMMAND ${npm_program} ci --omit=dev --ignore-scripts --prefer-offline --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E touch installed
    DEPENDS ${manifests}
    WORKING_DIRECTORY ${work}
    COMMENT "Installing the dashboard's packages with npm"
    VERBATIM)

  set(names index.html app.js app.css icon.svg)
  list(TRANSFORM names PREPEND ${work}/bundle/ OUTPUT_VARIABLE outputs)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/*)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${CMAKE_COMMAND} -E copy ${web}/bundle.js .
    COMMAND ${node_program} bundle.js ${web}/src bundle
    DEPENDS ${work}/installed ${web}/bundle.js ${web}/tsconfig.json ${sources}
    WORKING_DIRECTORY ${work}
    COMMENT "Bundling the dashboard"
    VERBATIM)
  gpuaas_embed(${target} ${symbol} ${work}/bundle ${names})
endfunction()
