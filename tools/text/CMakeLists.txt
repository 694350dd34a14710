pkg_check_modules(libfyaml REQUIRED IMPORTED_TARGET libfyaml)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
find_library(UNISTRING_LIBRARY unistring REQUIRED)

add_library(ridl_text STATIC
            buffer.c build.c decimal.c document.c json.c members.c number.c reader.c scalar.c
            schema.c value.c yaml.c)
target_link_libraries(ridl_text PUBLIC ridl::ridl ${UNISTRING_LIBRARY}
                      PRIVATE PkgConfig::libfyaml PkgConfig::nettle m)
