heddle_layer(clients heddle_ptx ${CMAKE_DL_LIBS})
