# A toolchain file for Debian's cross compiler, with make-sysroot's folder in the build folder.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

# In the environment, because trial builds read this file again from other folders.
if(NOT DEFINED ENV{RIDL_SYSROOT})
  set(ENV{RIDL_SYSROOT} ${CMAKE_BINARY_DIR}/sysroot)
endif()
set(CMAKE_SYSROOT $ENV{RIDL_SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig)

# It runs the tests, and ridlc for ridl_add_contracts.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${CMAKE_SYSROOT})
