add_executable(brcc-opt opt.cpp)
target_link_libraries(brcc-opt PRIVATE brcc_kernels)
