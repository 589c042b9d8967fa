# What `cmake --install` and `cpack` deliver. No installed file holds the prefix, so it can be moved.

# The module's path is documented, so it does not follow the distribution's library folder.
set(CMAKE_INSTALL_LIBDIR lib)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(PackageFolder ${CMAKE_INSTALL_LIBDIR}/cmake/Loopwright)
write_basic_package_version_file(LoopwrightConfigVersion.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
install(TARGETS loopwright loopwright-tidy EXPORT LoopwrightTargets
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(EXPORT LoopwrightTargets NAMESPACE Loopwright:: DESTINATION ${PackageFolder})
install(FILES cmake/LoopwrightConfig.cmake cmake/LoopwrightRewrite.cmake
              ${PROJECT_BINARY_DIR}/LoopwrightConfigVersion.cmake
        DESTINATION ${PackageFolder})
install(FILES docs/loopwright.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME loopwright)
set(CPACK_PACKAGE_CONTACT "The Loopwright project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The parser needs Clang's built-in headers.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libclang-common-${LLVM_VERSION_MAJOR}-dev)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | clang-${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS clang-tidy-${LLVM_VERSION_MAJOR})
include(CPack)
